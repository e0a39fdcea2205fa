//! Setting up agents' clients.

pub mod blocks;
pub mod rules;
