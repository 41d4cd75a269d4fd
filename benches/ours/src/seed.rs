//! What the inspector's benchmark needs: many skills, and a database full of records.

use std::io::BufRead;

use futures_util::StreamExt;
use skills_runtime::{AuditSink, DynamicSkill, Manifest, Record, Registry, Report};

/// With `COPY_LOG` and `COPY_TO`, it copies records and ends. With `TOOLS`, the skills are that list's.
pub fn as_asked() -> Result<Registry, Report> {
    if let [Ok(log), Ok(location)] = ["COPY_LOG", "COPY_TO"].map(std::env::var) {
        tokio::runtime::Runtime::new().unwrap().block_on(copy(&log, &location));
        std::process::exit(0);
    }
    let Ok(path) = std::env::var("TOOLS") else { return Registry::linked() };
    let manifest = Manifest::parse(&std::fs::read_to_string(&path).unwrap(), &path)?;
    let skills =
        manifest.skills().iter().map(|spec| DynamicSkill::new(spec.clone(), |_, _| async { Ok(()) }));
    Ok(Registry::new().with_sound(skills).0)
}

async fn copy(log: &str, location: &str) {
    let database = &skills_store::Database::open(location).await.unwrap();
    let lines = std::io::BufReader::new(std::fs::File::open(log).unwrap()).lines();
    let write = |line: std::io::Result<String>| async move {
        database.write(&serde_json::from_str::<Record>(&line.unwrap()).unwrap()).await.unwrap();
    };
    futures_util::stream::iter(lines).for_each_concurrent(2048, write).await;
}
