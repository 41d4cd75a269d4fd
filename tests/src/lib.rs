//! Runs the Rust snippets of the README and the docs as doctests.

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!($path)]
        mod $name {}
    )*};
}

pages! {
    readme "../../README.md"
    access "../../docs/access.md"
    agent "../../docs/agent.md"
    cargo_skills "../../docs/cargo-skills.md"
    checks "../../docs/checks.md"
    declaring "../../docs/declaring.md"
    descriptions "../../docs/descriptions.md"
    limits "../../docs/limits.md"
    mcp "../../docs/mcp.md"
    migrating "../../docs/migrating.md"
    operating "../../docs/operating.md"
    selection "../../docs/selection.md"
    providers "../../docs/providers.md"
}
