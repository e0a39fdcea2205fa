//! What tests are built from: a server in this process, the real binary, and an agent for either.

mod agent;
mod app;
mod binary;

pub use self::agent::{Agent, slugs};
pub use self::app::TestApp;
pub use self::binary::{Installation, Process};

/// Asserts that an object has these members, whatever others it has.
#[track_caller]
pub fn has(actual: &serde_json::Value, expected: serde_json::Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(&actual[name], value, "`{name}` in {actual}");
    }
}

/// Asserts that a JSON string holds this text.
#[track_caller]
pub fn says(actual: &serde_json::Value, part: &str) {
    assert!(actual.as_str().is_some_and(|text| text.contains(part)), "{part:?} is not in {actual}");
}

/// A credential, made at run time so that no scanner mistakes the source for a leak.
pub fn github_token() -> String {
    format!("ghp_{}", &munin::entry::text::digest("token")[..36])
}
