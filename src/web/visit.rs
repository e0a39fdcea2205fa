//! Extractors that say what a handler needs: any visitor, a user, or a member of the project.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};

use super::Web;
use super::failure::Failure;
use super::page::Page;
use crate::Munin;
use crate::access::Actor;
use crate::access::login::{self, Refusal, Throttle};
use crate::access::token::Token;
use crate::access::users::User;
use crate::error::{Error, Kind, Result};
use crate::server::Peer;

/// Anyone, logged in or not.
pub struct Visitor {
    pub munin: Munin,
    pub page: Page,
    address: IpAddr,
    throttle: Arc<Throttle>,
}

/// Anyone else is sent to the login.
pub struct LoggedIn {
    pub munin: Munin,
    pub page: Page,
    pub user: User,
}

/// A member of the project in the address. To other users, the project does not exist.
pub struct Member {
    pub munin: Munin,
    pub page: Page,
    pub actor: Actor,
}

impl Visitor {
    /// Opens a session, or puts the refusal on the page.
    pub async fn log_in(&mut self, name: &str, password: &str) -> Result<Option<Token>> {
        let page = &mut self.page;
        match login::log_in(&self.munin, &self.throttle, self.address, name, password).await? {
            Ok(session) => return Ok(Some(session)),
            Err(Refusal::Wrong) => page.refuse(StatusCode::UNAUTHORIZED, &page.t("login-wrong")),
            Err(Refusal::Throttled { retry_after_seconds }) => {
                let problem = page.t("login-throttled").with("n", (retry_after_seconds + 59) / 60);
                page.refuse(StatusCode::TOO_MANY_REQUESTS, &problem);
                page.retry_after = Some(retry_after_seconds);
            }
        }
        Ok(None)
    }
}

impl FromRequestParts<Web> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Result<Self, Response> {
        let (Some(page), Some(peer)) =
            (parts.extensions.get::<Page>(), parts.extensions.get::<Peer>())
        else {
            return Err(StatusCode::INTERNAL_SERVER_ERROR.into_response());
        };
        Ok(Self {
            munin: web.munin.clone(),
            page: page.clone(),
            address: peer.address,
            throttle: web.throttle.clone(),
        })
    }
}

impl FromRequestParts<Web> for LoggedIn {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Result<Self, Response> {
        let Visitor { munin, page, .. } = Visitor::from_request_parts(parts, web).await?;
        match page.user.clone() {
            Some(user) => Ok(Self { munin, page, user }),
            None => Err(Redirect::to(&page.login_url()).into_response()),
        }
    }
}

impl FromRequestParts<Web> for Member {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, web: &Web) -> Result<Self, Response> {
        let LoggedIn { munin, page, .. } = LoggedIn::from_request_parts(parts, web).await?;
        match page.scope.clone() {
            Some(scope) => Ok(Self { munin, page, actor: scope.actor }),
            None => {
                let project = page.path.split('/').nth(2).unwrap_or_default();
                Err(Failure::from(Error::not_found(Kind::Project, project)).into_response())
            }
        }
    }
}
