//! The OpenAPI description, for people to read.

use std::sync::OnceLock;

use itertools::Itertools;
use maud::{Markup, html};
use serde_json::Value;

use crate::corpus::Result;
use crate::dashboard::Visit;
use crate::dashboard::layout::Page;
use crate::dashboard::text::prose;
use crate::dashboard::widgets::{badge, card};

const METHODS: [(&str, &str); 5] =
    [("get", "info"), ("post", "good"), ("put", "warn"), ("patch", "warn"), ("delete", "bad")];

pub fn page(visit: &Visit<'_>) -> Result<Page> {
    static BODY: OnceLock<Markup> = OnceLock::new();
    let body = BODY
        .get_or_init(|| body(&serde_json::from_str(&(visit.specification)()).unwrap_or_default()));
    let summary = prose("A server with a key wants `Authorization: Bearer KEY`.");
    let tools = html! { a.button href="openapi.json" { "openapi.json" } };
    Ok(Page::new("API", summary, body.clone()).with_tools(tools))
}

fn body(api: &Value) -> Markup {
    let paths = entries(&api["paths"]).sorted_by_key(|(path, _)| !path.starts_with("/v1/"));
    let routes = html! {
        @for (path, item) in paths {
            @for (method, tone) in METHODS.into_iter().filter(|(name, _)| item[name].is_object()) {
                @let operation = &item[method];
                details.entry id=(text(&operation["operationId"])) {
                    summary {
                        (badge(tone, method.to_uppercase())) code.bare { (path) }
                        small.end { (text(&operation["summary"])) }
                    }
                    .evidence { (details(operation)) }
                }
            }
        }
    };
    let schemas = html! {
        @for (name, schema) in entries(&api["components"]["schemas"]) {
            details.entry id={ "schema-" (name) } {
                summary { code.bare { (name) } small.end { (described(schema)) } }
                .evidence { (shape(schema)) (examples(schema)) }
            }
        }
    };
    html! {
        (card("routes", "Routes", "Open one for its parameters and answers",
            html! { div { (routes) } }))
        (card("schemas", "Schemas", "", html! { div { (schemas) } }))
    }
}

fn details(operation: &Value) -> Markup {
    html! {
        @if operation["description"].is_string() { p { (described(operation)) } }
        @if operation["parameters"].is_array() {
            h3 { "Parameters" }
            dl.terms { @for parameter in items(&operation["parameters"]) {
                (term(text(&parameter["name"]), parameter["required"] == true, &parameter["schema"],
                    parameter))
            } }
        }
        @if operation["requestBody"].is_object() {
            h3 { "Body" } (content(&operation["requestBody"]))
        }
        h3 { "Answers" }
        dl.terms { @for (status, answer) in entries(&operation["responses"]) {
            dt { code.bare { @if status == "default" { "4xx, 5xx" } @else { (status) } } }
            dd { (described(answer)) (content(answer)) }
        } }
    }
}

fn content(message: &Value) -> Markup {
    html! {
        @for (media_type, content) in entries(&message["content"]) {
            p.muted { (kind(&content["schema"])) " as " (media_type) }
            (examples(content))
        }
    }
}

/// A parameter or a field.
fn term(name: &str, required: bool, schema: &Value, about: &Value) -> Markup {
    html! {
        dt { code.bare { (name) } small { (kind(schema)) @if required { ", required" } } }
        dd {
            (described(about))
            @if !about["example"].is_null() { " For example " code { (shown(&about["example"])) } }
        }
    }
}

fn shape(schema: &Value) -> Markup {
    html! {
        @for part in items(&schema["allOf"]) { (shape(part)) }
        @if schema["properties"].is_object() {
            dl.terms { @for (name, field) in entries(&schema["properties"]) {
                (term(name, items(&schema["required"]).any(|other| other == name), field, field))
            } }
        } @else if schema["$ref"].is_string() {
            p { "The fields of " (kind(schema)) }
        } @else if !schema["allOf"].is_array() {
            p { (kind(schema)) }
        }
    }
}

/// A type in a few words, with links to the schemas that it names.
fn kind(schema: &Value) -> Markup {
    let any_of = |kinds: Vec<Markup>| {
        html! { @for (at, kind) in kinds.iter().enumerate() { @if at > 0 { " or " } (kind) } }
    };
    let literal = |value| html! { code { (shown(value)) } };
    let variants = items(&schema["oneOf"]).chain(items(&schema["anyOf"]));
    let types = items(&schema["type"]).map(text).chain(schema["type"].as_str());
    html! {
        @if let Some((_, name)) = text(&schema["$ref"]).rsplit_once('/') {
            a.more href={ "#schema-" (name) } { (name) }
        } @else if schema["enum"].is_array() {
            (any_of(items(&schema["enum"]).map(literal).collect()))
        } @else if schema["items"].is_object() {
            "list of " (kind(&schema["items"]))
        } @else if schema["additionalProperties"].is_object() {
            "map of " (kind(&schema["additionalProperties"]))
        } @else {
            (any_of(variants.map(kind).chain(types.map(|name| html! { (name) })).collect()))
        }
    }
}

/// The description of a thing, or else of its first variant.
fn described(thing: &Value) -> Markup {
    let mut candidates = [thing].into_iter().chain(items(&thing["oneOf"]));
    prose(candidates.find_map(|thing| thing["description"].as_str()).unwrap_or_default())
}

fn examples(thing: &Value) -> Markup {
    let named = entries(&thing["examples"]).map(|(_, example)| &example["value"]);
    let all = [&thing["example"]].into_iter().chain(items(&thing["examples"])).chain(named);
    html! {
        @for example in all.filter(|example| !example.is_null()).dedup() {
            pre { (shown(example)) }
        }
    }
}

fn shown(value: &Value) -> String {
    value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}
