//! Examples for the OpenAPI description. The answers are the sample's, with their lists cut short.

use serde_json::{Value, json};

/// By the name of a schema, or for text by the operation's id and the media type.
const EXAMPLES: &str = include_str!("examples.json");

/// Gives each request and answer its example.
pub(super) fn add_to(api: &mut Value) {
    let examples: Value = serde_json::from_str(EXAMPLES).expect("the examples are JSON");
    // Every operation has this answer, so its example is given once.
    api["components"]["schemas"]["Problem"]["examples"] = json!([examples["Problem"]]);
    for (_, operation) in entries(&mut api["paths"]).flat_map(|(_, methods)| entries(methods)) {
        let id = operation["operationId"].as_str().unwrap_or_default().to_owned();
        let add = |body: &mut Value| {
            for (media, content) in body.get_mut("content").into_iter().flat_map(entries) {
                let schema = content["schema"]
                    .get("$ref")
                    .and_then(|path| path.as_str()?.rsplit('/').next());
                let name = schema.map_or_else(|| format!("{id} {media}"), str::to_owned);
                if let Some(example) = examples.get(&name).filter(|_| name != "Problem") {
                    content["example"] = example.clone();
                }
            }
        };
        operation.get_mut("requestBody").into_iter().for_each(add);
        entries(&mut operation["responses"]).for_each(|(_, answer)| add(answer));
    }
}

fn entries(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}
