//! What people do to entries, at the level of the use cases.

mod erasure;
mod model;
mod review;
mod undo;
