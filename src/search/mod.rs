//! Search. The index is derived: it follows the database's change numbers, and that one mechanism
//! serves the server's own writes, the command line's, a crash, a restore and a deleted index.

pub mod analysis;

mod directory;
mod disk;
mod document;
mod follower;
mod ranking;
mod snippet;
mod view;

pub use self::follower::Search;
pub use self::ranking::{Query, Ranking, Scored};
