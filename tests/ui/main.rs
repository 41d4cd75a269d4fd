//! One case for each mistake, with the compiler's exact words beside it.

#[rustversion::attr(not(stable(1.95)), ignore = "the compiler's wording is compared on Rust 1.95 only")]
#[test]
fn mistakes_fail_the_build() {
    let cases = trybuild::TestCases::new();
    // With one passing case, trybuild builds rather than checks, which a duplicate needs.
    cases.pass("sound.rs");
    cases.compile_fail("cases/*.rs");
}
