//! The workloads as rig tools. rig turns on `preserve_order`, so it has a binary and a floor of its own.

use rig::rig_tool;
use rig::tool::{ToolContext, ToolExecutionError, ToolSet};
use workloads::{Found, Line, Status};

#[rig_tool(name = "add", description = "Add two integers.")]
async fn sum(a: i64, b: i64) -> Result<workloads::Total, ToolExecutionError> {
    Ok(workloads::add(a, b))
}

#[rig_tool(description = "Search orders.")]
async fn search(
    since: String,
    status: Status,
    customer: Option<String>,
    limit: Option<u32>,
    with_items: bool,
) -> Result<Found, ToolExecutionError> {
    Ok(workloads::search(&since, status, customer, limit.unwrap_or(20), with_items))
}

#[rig_tool(name = "total", description = "Add up line items.")]
async fn total_lines(lines: Vec<Line>) -> Result<workloads::Total, ToolExecutionError> {
    Ok(workloads::total(&lines))
}

macro_rules! fillers {
    ($($name:ident)*) => {
        $(#[allow(dead_code)] mod $name {
            #[rig::rig_tool(description = "Fill the registry.")]
            pub async fn $name(a: i64, b: i64) -> Result<workloads::Total, rig::tool::ToolExecutionError> {
                Ok(workloads::add(a, b))
            }
        })*

        fn add_fillers(tools: &mut ToolSet) {
            pastey::paste!($(tools.add_tool($name::[<$name:camel>]);)*);
        }
    };
}
workloads::with_fillers!(fillers);

fn main() {
    let mut tools = ToolSet::default();
    tools.add_tool(Sum);
    tools.add_tool(Search);
    tools.add_tool(TotalLines);
    add_fillers(&mut tools);
    let mut context = ToolContext::default();
    let call =
        async |tool, arguments: &str| tools.execute(tool, arguments, &mut context).await.output().render();
    workloads::on_one_thread(workloads::compare_with_floor("rig", call, String::clone));
}
