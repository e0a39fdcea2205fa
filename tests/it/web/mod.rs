//! The pages, through HTTP. What needs a real browser is in `tests/browser`.

mod accounts;
mod browser;
mod editing;
mod keys;
mod reports;
mod review;
mod roles;
mod safety;
mod translations;
