//! How a handler answers: with a page, or with a redirect that carries a message to the next one.

use askama::Template;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, SameSite};

use super::cookies;
use super::failure::{self, Reply};
use super::language::Message;
use super::page::{Page, encode};
use crate::access::sessions;
use crate::access::token::Token;
use crate::entry::text;
use crate::error::Error;

impl Page {
    pub fn show(&self, template: &impl Template) -> Reply {
        let html = template.render().map_err(Error::unavailable)?;
        let retry_after = self.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        Ok((self.status, retry_after, axum::response::Html(html)).into_response())
    }

    /// Puts the error above the page, so that a form can be shown again with what was typed.
    pub fn complain(&mut self, error: &Error) {
        failure::log(error);
        self.status = failure::status(error);
        self.problem = Some(failure::explain(self, error));
    }

    /// The same, for an obstacle that is no [`Error`].
    pub fn refuse(&mut self, status: StatusCode, problem: &Message) {
        (self.status, self.problem) = (status, Some(problem.to_string()));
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
        self.set_cookie(&mut response, cookie, &encode(&text::shorten(message, 300)), 60);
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
