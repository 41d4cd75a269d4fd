//! The inspector's server, and the usage report. The page itself is driven by `tests/browser`.

mod page;
mod usage;
