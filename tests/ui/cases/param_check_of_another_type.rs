use skills_core::{Caller, Error, skill};

fn is_known(_: &str, _: &Caller) -> Result<(), Error> {
    Ok(())
}

/// Find orders.
#[skill]
fn find(#[param(check = is_known)] _tenant: u32) {}

fn main() {}
