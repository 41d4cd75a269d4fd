//! The workloads behind the embedded command line.

#[cfg(feature = "hub")]
mod seed;
mod tools;

use skills_runtime::{Caller, Dispatcher, Provider, Registry};

fn main() {
    if std::env::args().nth(1).as_deref() == Some("registry") {
        return time_registry();
    }
    #[cfg(feature = "hub")]
    let registry = seed::as_asked();
    #[cfg(not(feature = "hub"))]
    let registry = Registry::linked();
    skills_cli::main(registry.map(Dispatcher::builder))
}

fn time_registry() {
    let caller = Caller::new("bench");
    let start = async || {
        let dispatcher = Dispatcher::builder(Registry::linked().unwrap()).build().unwrap();
        assert!(!dispatcher.call(&caller, "search", workloads::TYPICAL).await.is_error());
        dispatcher
    };
    workloads::time_registry(start, async |dispatcher| {
        dispatcher.tools(&caller, Provider::OpenAi).unwrap().to_string()
    });
}
