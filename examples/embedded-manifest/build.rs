//! The skills are a build dependency, so this script can read them.

use skills_runtime::{Provider, registry};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let tools = registry![shop_loyalty]?.manifest()?.tools(Provider::Anthropic);
    Ok(tools.save(std::env::var("OUT_DIR")? + "/tools.json")?)
}
