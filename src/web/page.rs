//! What every template knows: who is looking, in which language, and where things are.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, SameSite};
use jiff::tz::TimeZone;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::failure::{self, Reply};
use super::language::{Language, Message};
use super::render::{Html, markup, text};
use super::{assets, cookies};
use crate::access::token::Token;
use crate::access::users::User;
use crate::access::{Actor, Role, sessions};
use crate::entry::Slug;
use crate::error::Error;
use crate::time::Timestamp;

/// The project that the address names, if the user may enter it.
#[derive(Clone)]
pub struct Scope {
    pub actor: Actor,
    pub awaiting_review: i64,
}

#[derive(Clone)]
pub struct Page {
    pub language: Language,
    /// `light`, `dark` or `auto`.
    pub theme: &'static str,
    pub shortcuts: bool,
    /// `None` until the browser has told us.
    pub zone: Option<TimeZone>,
    pub now: Timestamp,
    /// The sub-path that Munin is mounted under, or nothing.
    pub base: String,
    /// Scheme and host, as others reach this server.
    pub origin: String,
    pub is_https: bool,
    /// The path of the request, below `base`.
    pub path: String,
    /// The page being looked at, with its query: for a POST, the one that the form was on.
    pub here: Option<String>,
    pub user: Option<User>,
    pub scope: Option<Scope>,
    /// What the previous request has achieved.
    pub notice: Option<String>,
    /// What stands in the way, shown above the page.
    pub problem: Option<String>,
    pub status: StatusCode,
}

/// Text as part of a query.
pub fn encode(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// Whether a redirect to `path` stays on this server. Browsers read `\` as `/` and drop blanks.
pub fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.chars().all(|c| c.is_ascii_graphic() && c != '\\')
}

/// Texts and addresses.
impl Page {
    pub fn t(&self, id: &str) -> Message {
        Message::new(self.language, id)
    }

    /// The message `GROUP-NAME`, for a name that is known only at run time.
    pub fn t_of(&self, group: &str, name: impl AsRef<str>) -> Message {
        Message::new(self.language, format!("{group}-{}", name.as_ref()))
    }

    /// Users' text with its invisible characters marked.
    pub fn reveal(&self, users_text: impl AsRef<str>) -> Html {
        text::reveal(users_text.as_ref())
    }

    pub fn icon(&self, name: &str) -> Html {
        markup::icon(&self.asset("icons.svg"), name)
    }

    pub fn asset(&self, name: &str) -> String {
        format!("{}/static/{}/{name}", self.base, *assets::EDITION)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base)
    }

    /// An address to pass on to a person or a client.
    pub fn absolute(&self, path: &str) -> String {
        format!("{}{}{path}", self.origin, self.base)
    }

    /// An address in the current project: `""` for its entries, or a path such as `/keys`.
    pub fn at(&self, path: &str) -> String {
        match &self.scope {
            Some(scope) => format!("{}/p/{}{path}", self.base, scope.actor.project().slug),
            None => self.url("/"),
        }
    }

    /// [`Page::at`] with one parameter.
    pub fn at_query(&self, path: &str, name: &str, value: impl AsRef<str>) -> String {
        format!("{}?{name}={}", self.at(path), encode(value.as_ref()))
    }

    pub fn entry(&self, slug: &Slug) -> String {
        self.at(&format!("/e/{slug}"))
    }

    pub fn help(&self, topic: &str) -> String {
        self.url(&super::pages::help::path(self.language, topic))
    }

    /// This page with one parameter replaced, or with `None` removed.
    pub fn here_with(&self, name: &str, value: Option<&str>) -> String {
        let here = self.here_or_home();
        let (path, query) = here.split_once('?').unwrap_or((here, ""));
        let kept = url::form_urlencoded::parse(query.as_bytes()).filter(|(other, _)| other != name);
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        let query =
            query.extend_pairs(kept).extend_pairs(value.map(|value| (name, value))).finish();
        self.url(format!("{path}?{query}").trim_end_matches('?'))
    }

    pub fn here_or_home(&self) -> &str {
        self.here.as_deref().unwrap_or("/")
    }

    /// The page that the form was on, else `fallback` in the current project.
    pub fn back_or(&self, fallback: &str) -> String {
        self.here.as_deref().map_or_else(|| self.at(fallback), |here| self.url(here))
    }

    pub fn login_url(&self) -> String {
        match self.here_or_home() {
            "/" => self.url("/login"),
            here => format!("{}/login?next={}", self.base, encode(here)),
        }
    }

    /// The part of the navigation that this page belongs to.
    pub fn section(&self) -> &str {
        let mut parts = self.path.split('/').skip(1);
        match parts.next().unwrap_or_default() {
            "p" => parts.nth(1).filter(|part| !["e", "new"].contains(part)).unwrap_or_default(),
            "hilfe" => "help",
            other => other,
        }
    }

    pub fn can_write(&self) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.actor.role() >= Role::Write)
    }

    pub fn is_admin(&self) -> bool {
        self.scope.as_ref().is_some_and(|scope| scope.actor.role() == Role::Admin)
    }

    pub fn is_instance_admin(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.is_admin)
    }
}

/// Responses.
impl Page {
    pub fn show(&self, template: &impl Template) -> Reply {
        let html = template.render().map_err(Error::unavailable)?;
        Ok((self.status, axum::response::Html(html)).into_response())
    }

    /// Puts the error above the page, so that a form can be shown again with what was typed.
    pub fn complain(&mut self, error: &Error) {
        failure::log(error);
        self.status = failure::status(error);
        self.problem = Some(failure::explain(self, error));
    }

    /// Goes on to `url`, which then says what was done.
    pub fn done(&self, url: &str, notice: &Message) -> Reply {
        self.redirect_with(url, cookies::NOTICE, &notice.to_string())
    }

    /// Ends a button's action on `url`. If the person can mend what stood in the way, or someone
    /// else was quicker, it goes back to the page with the button, which shows how things are now.
    pub fn conclude<T>(&self, outcome: crate::Result<T>, url: &str, notice: &Message) -> Reply {
        match outcome {
            Ok(_) => self.done(url, notice),
            Err(
                error @ (Error::VersionConflict { .. }
                | Error::Invalid { .. }
                | Error::TooLarge { .. }),
            ) => self.go_back(&failure::explain(self, &error)),
            Err(error) => Err(error.into()),
        }
    }

    pub fn go_back(&self, problem: &str) -> Reply {
        self.redirect_with(&self.back_or(""), cookies::PROBLEM, problem)
    }

    fn redirect_with(&self, url: &str, cookie: &'static str, message: &str) -> Reply {
        let mut response = Redirect::to(url).into_response();
        self.set_cookie(
            &mut response,
            cookie,
            &encode(&crate::entry::text::shorten(message, 300)),
            60,
        );
        Ok(response)
    }

    pub fn start_session(&self, mut response: Response, session: &Token) -> Response {
        self.set_cookie(
            &mut response,
            cookies::SESSION,
            session.expose(),
            sessions::SESSION_DAYS * 86_400,
        );
        response
    }

    /// With 0 seconds, it removes the cookie.
    pub fn set_cookie(
        &self,
        response: &mut Response,
        name: &'static str,
        value: &str,
        seconds: i64,
    ) {
        let cookie = Cookie::build((name, value))
            .path(if self.base.is_empty() { "/" } else { &self.base })
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(self.is_https && name == cookies::SESSION);
        if let Ok(value) = HeaderValue::try_from(format!("{cookie}; Max-Age={seconds}")) {
            response.headers_mut().append(header::SET_COOKIE, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_local;

    #[test]
    fn only_paths_on_this_server_are_local() {
        assert!(is_local("/") && is_local("/p/team?q=a%20b"));
        for other in [
            "",
            "https://example.com",
            "//example.com",
            "/\\example.com",
            "/\t/example.com",
            "p/team",
        ] {
            assert!(!is_local(other), "{other}");
        }
    }
}
