//! Ranking by meaning.

use std::sync::Arc;

use serde_json::{Value, json};
use skills_embed::{Embedder, Endpoint, Hybrid, LocalModel};
use skills_runtime::Similarity;

use crate::mock::{Mock, status};

/// Texts about cats point one way, and all others another. They come back in reverse.
fn embeddings(request: &Value) -> axum::http::Response<axum::body::Body> {
    let one = |(index, text): (usize, &Value)| json!({ "index": index, "embedding": if text.to_string().contains("cat") { [3, 0] } else { [0, 2] } });
    status(
        200,
        &[],
        json!({ "data": request["input"].as_array().unwrap().iter().enumerate().rev().map(one).collect::<Vec<_>>() }),
    )
}

#[tokio::test]
async fn skills_are_embedded_once_and_messages_are_never_stored() {
    let (mock, folder) = (Mock::answering(embeddings).await, tempfile::tempdir().unwrap());
    let compare = async |model: &str, skills: &[&str]| {
        let hybrid = Hybrid::new(Endpoint::new(&mock.url, model).unwrap().api_key("k"))
            .cache(folder.path().to_owned());
        let (skills, before): (Arc<[String]>, _) =
            (skills.iter().map(|&text| text.into()).collect(), mock.seen().len());
        assert_eq!(hybrid.compare(&["my cat"], &skills).await.unwrap()[0][..2], [0.0, 1.0]);
        mock.seen()[before..].iter().map(|seen| seen.body["input"].clone()).collect::<Value>()
    };
    assert_eq!(compare("a", &["dog", "cat"]).await, json!([["dog", "cat"], ["my cat"]]));
    assert_eq!(compare("a", &["dog", "cat", "eel"]).await, json!([["eel"], ["my cat"]]));
    let models: Vec<_> = std::fs::read_dir(folder.path().join("vectors")).unwrap().collect();
    let files: Vec<_> = std::fs::read_dir(models[0].as_ref().unwrap().path())
        .unwrap()
        .map(|file| file.unwrap().path())
        .collect();
    assert_eq!(files.len(), 3);
    for file in files {
        std::fs::write(&file, &std::fs::read(&file).unwrap()[4..]).unwrap();
    }
    for model in ["a", "b"] {
        assert_eq!(compare(model, &["dog", "cat"]).await, json!([["dog", "cat"], ["my cat"]]));
    }
    assert_eq!(
        (&*mock.seen()[0].path, mock.seen()[0].headers["authorization"].as_bytes()),
        ("/v1/embeddings", &b"Bearer k"[..])
    );
}

#[tokio::test]
async fn a_bad_endpoint_or_model_is_named() {
    for (response, words) in [
        (status(401, &[], "no sk-canary"), "401 Unauthorized: no [hidden]"),
        (status(200, &[], "<p>"), "no embeddings"),
        (status(200, &[], r#"{"data":[]}"#), "each of 1"),
    ] {
        let mock = Mock::new([response]).await;
        let hybrid = Hybrid::new(Endpoint::new(&mock.url, "m").unwrap().api_key("sk-canary")).cache(None);
        let error = hybrid.compare(&["a"], &Arc::from(["b".into()])).await.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    let folder = tempfile::tempdir().unwrap();
    let error = async |name: &str| LocalModel::load(name).await.unwrap_err().to_string();
    assert!(error("../no/such folder").await.contains("neither a folder"));
    assert!(error(folder.path().to_str().unwrap()).await.contains("config.json"));
    std::fs::write(folder.path().join("config.json"), "\u{FEFF}{\r\n\"model_type\": \"mpnet\"}\r\n").unwrap();
    assert!(error(folder.path().to_str().unwrap()).await.contains("\"mpnet\""));
}

#[tokio::test]
#[ignore = "fetches a model from Hugging Face"]
async fn a_local_model_knows_what_is_near_whatever_it_is_batched_with() {
    let model = LocalModel::load("all-MiniLM-L6-v2").await.unwrap();
    let (alone, padded) = (
        model.embed(&["umbrella"]).await.unwrap(),
        model.embed(&["pay the bill", "umbrella"]).await.unwrap(),
    );
    assert!(alone[0].len() == 384 && alone[0].iter().zip(&padded[1]).all(|(a, b)| (a - b).abs() < 1e-3));
    let skills = Arc::from(["pay a bill".into(), "weather forecast".into()]);
    let near = Hybrid::new(model).cache(None).compare(&["rain", "invoice"], &skills).await.unwrap();
    assert!(near[0][1] > near[0][0] + 0.2 && near[1][0] > near[1][1] + 0.2, "{near:?}");
}
