//! The shop as a program: `list`, `call` and `serve`, or with no arguments a tour.

mod operations;
mod tour;

fn main() -> Result<(), skills_runtime::Report> {
    if std::env::args_os().len() == 1 {
        return tour::run();
    }
    skills_cli::main(shop::builder())
}
