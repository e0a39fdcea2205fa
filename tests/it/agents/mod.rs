//! What brings agents to the memory: `munin connect`, automatic recall, resources and prompts.

mod connect;
mod hooks;
mod resources;
