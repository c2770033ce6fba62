//! The examples in the OpenAPI description keep up with their schemas.

use serde_json::Value;

use crate::harness::Server;

fn each<'a>(schema: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    schema[key].as_array().into_iter().flatten()
}

/// Asserts, at every depth, that a value has the required fields and only known ones.
fn check(api: &Value, schema: &Value, value: &Value) {
    let resolved = |schema: &Value| {
        schema["$ref"].as_str().map_or(schema, |path| api.pointer(&path[1..]).unwrap()).clone()
    };
    let whole = resolved(schema);
    let mut parts: Vec<_> =
        each(&whole, "allOf").chain(each(&whole, "oneOf")).map(resolved).collect();
    parts.push(whole);
    value.as_array().into_iter().flatten().for_each(|item| check(api, &schema["items"], item));
    let Some(fields) = value.as_object() else { return };
    for name in parts.iter().flat_map(|part| each(part, "required")) {
        assert!(fields.contains_key(name.as_str().unwrap()), "the example {value} lacks {name}");
    }
    for (name, field) in fields {
        let known = parts.iter().find_map(|part| {
            part["properties"]
                .get(name)
                .or(part.get("additionalProperties").filter(|any| any.is_object()))
        });
        check(api, known.unwrap_or_else(|| panic!("{name} is no field of {value}")), field);
    }
}

#[test]
fn examples_have_the_fields_of_their_schemas() {
    let api = Server::start().get("/openapi.json").ok();
    let (mut pending, mut checked) = (vec![&api["paths"]], 0);
    while let Some(node) = pending.pop() {
        if let Some(example) = node.get("example") {
            check(&api, &node["schema"], example);
            checked += 1;
        }
        pending.extend(node.as_object().into_iter().flat_map(|object| object.values()));
    }
    assert!(checked >= 30, "only {checked} requests and answers have an example");
}
