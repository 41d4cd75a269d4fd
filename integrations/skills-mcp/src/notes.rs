//! What must be known at the next request, on whichever replica that arrives.

use std::time::Duration;

use data_encoding::HEXLOWER;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use skills_runtime::Caller;
use skills_runtime::store::Stored;

const PATIENCE: Duration = Duration::from_secs(60);

/// A digest, so that a note is found only by its own caller, and the store holds no id that could be used.
pub(crate) fn key(caller: &Caller, subject: &Value) -> String {
    HEXLOWER.encode(&Sha256::digest(json!([caller.agent(), caller.user_id(), subject]).to_string()))
}

pub(crate) async fn bounded<T>(asked: Stored<'_, T>) -> Result<T, Box<dyn std::error::Error + Send + Sync>> {
    tokio::time::timeout(PATIENCE, asked).await?
}
