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

#[rig_tool(description = "List orders.")]
async fn list(count: u32) -> Result<Found, ToolExecutionError> {
    Ok(workloads::list(count))
}

#[cfg(feature = "thousand")]
seq_macro::seq!(N in 1..=900 {
    #(
        #[rig_tool(description = "Search orders.")]
        async fn search~N(
            since: String,
            status: workloads::Own<N, Status>,
            customer: Option<String>,
            limit: Option<u32>,
            with_items: bool,
        ) -> Result<workloads::Own<N, Found>, ToolExecutionError> {
            Ok(workloads::Own(workloads::search(&since, status.0, customer, limit.unwrap_or(20), with_items)))
        }
    )*

    fn add_searches(tools: &mut ToolSet) {
        #(tools.add_tool(Search~N);)*
    }
});

fn tools() -> ToolSet {
    let mut tools = ToolSet::default();
    tools.add_tool(Sum);
    tools.add_tool(Search);
    tools.add_tool(TotalLines);
    tools.add_tool(List);
    add_fillers(&mut tools);
    #[cfg(feature = "thousand")]
    add_searches(&mut tools);
    tools
}

fn main() {
    if std::env::args().nth(1).as_deref() == Some("registry") {
        let start = async || {
            let tools = tools();
            assert!(
                tools
                    .execute("search", workloads::TYPICAL, &mut ToolContext::default())
                    .await
                    .output()
                    .render()
                    .contains("orders")
            );
            tools
        };
        return workloads::time_registry(start, async |tools| {
            serde_json::to_string(&tools.tool_definitions()).unwrap()
        });
    }
    let tools = &tools();
    let connect = || {
        let mut context = ToolContext::default();
        async move |tool, arguments: &str| {
            tools.execute(tool, arguments, &mut context).await.output().render()
        }
    };
    workloads::compare_with_floor("rig", connect, String::clone);
}
