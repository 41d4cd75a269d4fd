//! The test skills behind the embedded command line.

fn main() {
    skills_cli::Program::from(served::builder()).identity("served", "1.2.3").main()
}
