//! Prints a tool list that was made at build time. The program links none of the skills.

const TOOLS: &str = include_str!(concat!(env!("OUT_DIR"), "/tools.json"));

fn main() {
    print!("{TOOLS}");
}

#[test]
fn the_list_is_embedded() {
    assert!(TOOLS.contains(r#"{"name":"points_balance","description":"Get the user's loyalty points"#));
}
