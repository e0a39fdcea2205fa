//! What tests are built from: a server in this process, the real binary, and an agent for either.

mod agent;
mod app;
mod binary;

pub use self::agent::{Agent, slugs};
pub use self::app::TestApp;
pub use self::binary::{Installation, Process};
