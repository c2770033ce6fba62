//! Exports say what the questions do, in forms that other programs read safely.

use itertools::Itertools;
use oxrdf::Triple;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{
    SAMPLE_EN, Server, assert_has, assert_says, items, library, rows, text, unzstd,
};

const PEOPLE: &str = "\
subject,relation,object,date,count
Ann,lives in,Oslo,2010-03-01,1
Ann,lives in,Bergen,2014-02,1
Ann,was born in,Narvik,2010,3
Ann,was born in,Molde,2019,1
Eve,lives in,Oslo,2010,1
Eve,moved to,Bergen,2015,1
";

fn export(server: &Server, path: &str) -> String {
    let reply = server.get(&format!("c/export/{path}"));
    assert_eq!(reply.status, 200, "{}", reply.text);
    reply.text
}

fn lines(server: &Server, path: &str) -> Vec<Value> {
    export(server, path).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The header, and then the rows.
fn sheet(server: &Server, what: &str) -> Vec<Vec<String>> {
    let file = export(server, &format!("{what}?format=csv"));
    let file = file.strip_prefix('\u{feff}').expect("Excel needs a byte-order mark");
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(file.as_bytes());
    reader.deserialize().map(Result::unwrap).collect()
}

fn triples(server: &Server, path: &str) -> Vec<Triple> {
    oxttl::TurtleParser::new().for_slice(&export(server, path)).map(Result::unwrap).collect()
}

/// The triples between entities, as `x y`.
fn asserted(server: &Server, query: &str) -> Vec<String> {
    let name = |iri: String| Some(iri.split_once("/entity/")?.1.trim_end_matches('>').to_owned());
    let pair = |t: Triple| {
        Some(format!("{} {}", name(t.subject.to_string())?, name(t.object.to_string())?))
    };
    triples(server, &format!("facts?format=turtle{query}"))
        .into_iter()
        .filter_map(pair)
        .sorted()
        .collect()
}

#[test]
fn exported_facts_are_those_that_each_entity_is_answered_with() {
    let server = Server::with_model(json!({}), "conllu", unzstd(SAMPLE_EN));
    let fields = ["x", "y", "status", "first_seen", "last_seen", "count"];
    for at in ["", "at=2016-06"] {
        let facts = lines(&server, &format!("facts?{at}"));
        let statuses = rows(&facts, &["status"]);
        assert!(
            ["current", "superseded", "disputed"]
                .iter()
                .all(|status| statuses.contains(&status.to_string()))
        );
        assert!(rows(&facts, &["x", "pattern_id", "y"]).iter().all_unique());
        for relation in
            facts.chunk_by(|a, b| a["x"] == b["x"] && a["pattern_id"] == b["pattern_id"])
        {
            let [x, pattern] = ["x", "pattern_id"].map(|key| text(&relation[0][key]));
            let answer = server.get(&format!("c/facts?x={x}&pattern={pattern}&{at}")).ok();
            assert_eq!(rows(relation, &fields), rows(items(&answer["facts"]), &fields));
        }
    }
}

#[test]
fn a_fact_is_exported_once_with_all_its_wordings() {
    let only_passive = "Lone Book\twas written by\tLone Author\t2012\t1\n";
    let server = Server::with_model(json!({}), "tsv", library() + only_passive);
    let facts = rows(&lines(&server, "facts"), &["x", "pattern_text", "y", "count"]);
    let expected = (0..30).flat_map(|n| {
        [format!("Author {n}|X wrote Y|Book {n}|15"), format!("Author {n}|X lives in Y|Town {n}|5")]
    });
    let rare = ["Lone Author|X wrote Y|Lone Book|1", "Stranger|X sneezed at Y|Statue|1"];
    itertools::assert_equal(
        facts.into_iter().sorted(),
        expected.chain(rare.map(String::from)).sorted(),
    );
}

#[test]
fn patterns_come_with_their_groups_and_labels() {
    let server = Server::with_model(json!({"min_count": {"pattern": 2}}), "tsv", library());
    server.put("c/patterns/penned/labels", json!({"y_to_x": {"permanence": "changing"}})).ok();
    let patterns = lines(&server, "patterns");
    assert_eq!(
        rows(&patterns, &["text", "count", "relation", "direction", "user_labelled"]),
        [
            "X wrote Y|180|X wrote Y|same|false",
            "X penned Y|150|X wrote Y|same|true",
            "X was written by Y|120|X wrote Y|inverse|false",
            "X lives in Y|90|X lives in Y|same|false",
            "X resides in Y|60|X lives in Y|same|false",
            "X sneezed at Y|1|null|null|false",
        ]
    );
    let group = server.get(&format!("c/relations/{}", text(&patterns[4]["relation_id"]))).ok();
    assert_has(&group, json!({"name": "X lives in Y"}));
    for line in patterns {
        let labels = |way: &str| {
            let field = |name: &str| &line[format!("{way}_{name}")];
            json!({
                "permanence": {"label": field("permanence"), "p_permanent": field("p_permanent")},
                "uniqueness": {"label": field("uniqueness"), "p_unique": field("p_unique")},
            })
        };
        let kind = json!({"label": line["kind"], "p_event": line["p_event"]});
        assert_has(
            &server.get(&format!("c/classification?pattern={}", text(&line["id"]))).ok(),
            json!({"kind": kind, "x_to_y": labels("x_to_y"), "y_to_x": labels("y_to_x")}),
        );
    }
}

#[test]
fn csv_has_the_fields_of_the_json_lines() {
    let server = Server::with_model(json!({}), "conllu", crate::formats::UD.text);
    let cell = |value: &Value| match value {
        Value::Null => String::new(),
        Value::Array(list) => list.iter().map(text).join(" "),
        _ => text(value),
    };
    for what in ["mentions", "patterns", "facts"] {
        let objects = lines(&server, what)
            .into_iter()
            .map(|line| line.as_object().unwrap().clone())
            .collect_vec();
        let mut expected = vec![objects[0].keys().cloned().collect_vec()];
        expected.extend(objects.iter().map(|object| object.values().map(cell).collect()));
        assert_eq!(sheet(&server, what), expected);
    }
}

#[test]
fn no_cell_runs_as_a_formula_and_json_stays_exact() {
    let cases = [
        ("=1+1", "'=1+1"),
        ("+81 3", "'+81 3"),
        ("-2+3", "'-2+3"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("＝２＋２", "'＝２＋２"),
        ("a; =3+3", "a; '=3+3"),
        ("b\n\"=4+4", "b\n\"'=4+4"),
        ("bell\u{7}", "bell\u{fffd}"),
        ("本田, \"圭佑\" A-1", "本田, \"圭佑\" A-1"),
    ];
    let triple = |(name, _)| json!({"subject": name, "relation": "knows", "object": "Bob"});
    let server = Server::with_model(json!({}), "jsonl", cases.map(triple).iter().join("\n"));
    let cells = sheet(&server, "facts").into_iter().skip(1).map(|row| row[0].clone());
    let pairs = rows(&lines(&server, "facts"), &["x"]).into_iter().zip_eq(cells).sorted();
    itertools::assert_equal(
        pairs,
        cases.map(|(name, cell)| (name.into(), cell.into())).into_iter().sorted(),
    );
}

#[test]
fn the_graph_asserts_only_what_is_current() {
    let server = Server::with_model(json!({}), "csv", PEOPLE);
    assert_eq!(asserted(&server, ""), ["Ann Bergen", "Ann Narvik", "Eve Bergen"]);
    assert_eq!(asserted(&server, "&at=2012"), ["Ann Narvik", "Ann Oslo", "Eve Oslo"]);
    let graph = export(&server, "facts?format=turtle&base=https://example.org/kg/");
    let described = [
        "\"superseded\"",
        "\"disputed\"",
        "\"2014-02\"^^xsd:gYearMonth",
        "<https://example.org/kg/entity/Molde>",
    ];
    assert_says(&graph, &described);
}

#[test]
fn a_functional_property_never_has_two_values() {
    use crate::parses::conllu;
    let born = |place: &str| {
        let sentence = format!(
            "Ann/NNP/3/nsubj:pass was=be/VBD/3/aux:pass born=bear/VBN/0/root in/IN/5/case {place}/NNP/3/obl/GPE"
        );
        conllu(&[&sentence])
    };
    let server =
        Server::with_model(json!({}), "conllu", ["Ulm", "Ulm", "Germany"].map(born).concat());
    let labels = json!({"permanence": "permanent", "uniqueness": "unique"});
    server.put("c/patterns/born/labels", json!({"x_to_y": labels})).ok();
    assert_eq!(
        rows(&lines(&server, "facts"), &["y", "status"]),
        ["Ulm|current", "Germany|current"]
    );
    assert_eq!(asserted(&server, ""), ["Ann Ulm"]);

    let births = ["Ann", "Ann", "Peru"].map(|name| born("Ulm").replace("Ann", name));
    let server = Server::with_model(json!({}), "conllu", births.concat());
    server.put("c/patterns/born/labels", json!({"y_to_x": labels})).ok();
    assert_eq!(rows(&lines(&server, "facts"), &["status"]), ["current", "current"]);
    assert_eq!(asserted(&server, ""), ["Ann Ulm"]);
}

#[test]
fn only_a_permanent_and_unique_relation_is_functional() {
    let server = Server::with_model(json!({}), "csv", "subject,relation,object\nAnn,likes,Bob\n");
    let kinds =
        itertools::iproduct!(["permanent", "changing"], ["unique", "multiple"]).collect_vec();
    for (forward, backward) in itertools::iproduct!(&kinds, &kinds) {
        let [x_to_y, y_to_x] =
            [forward, backward].map(|(p, u)| json!({"permanence": p, "uniqueness": u}));
        server.put("c/patterns/likes/labels", json!({"x_to_y": x_to_y, "y_to_x": y_to_x})).ok();
        let schema = triples(&server, "schema");
        let declared = ["#FunctionalProperty>", "#InverseFunctionalProperty>"]
            .map(|class| schema.iter().any(|triple| triple.object.to_string().ends_with(class)));
        assert_eq!(declared, [forward, backward].map(|&kind| kind == ("permanent", "unique")));
    }
}

#[test]
fn vectors_are_in_word2vecs_format_and_paraphrases_are_near() {
    let server = Server::with_model(json!({}), "tsv", library());
    let file = export(&server, "vectors");
    let (header, body) = file.split_once('\n').unwrap();
    let (keys, vectors): (Vec<&str>, Vec<Vec<f32>>) = body
        .lines()
        .map(|line| line.split_once(' ').unwrap())
        .map(|(key, numbers)| (key, numbers.split(' ').map(|n| n.parse().unwrap()).collect()))
        .unzip();
    assert_eq!(keys[..4], ["X_wrote_Y", "X_penned_Y", "X_was_written_by_Y", "X_lives_in_Y"]);
    assert!(vectors.iter().all(|vector| format!("{} {}", keys.len(), vector.len()) == header));
    let cosine =
        |other: usize| vectors[0].iter().zip(&vectors[other]).map(|(a, b)| a * b).sum::<f32>();
    assert!((cosine(0) - 1.0).abs() < 1e-3 && cosine(1) > 0.9 && cosine(3) < cosine(1) - 0.2);
    let id = text(&lines(&server, "patterns")[0]["id"]);
    assert!(export(&server, "vectors?keys=id").starts_with(&format!("{header}\n{id} ")));

    server.patch("c", json!({"vectors": {"features": "pairs", "space": "sparse"}})).ok();
    server.compact("c");
    assert_says(
        &text(&server.get("c/export/vectors").problem(400, "invalid_request")["detail"]),
        &["vectors.space"],
    );
}

#[test]
fn an_export_that_cannot_start_is_a_problem_and_an_empty_one_is_well_formed() {
    let server = Server::start();
    server.create("c", json!({}));
    for what in ["patterns", "patterns?format=csv", "schema", "vectors"] {
        server.get(&format!("c/export/{what}")).problem(409, "no_model");
    }
    for query in [
        "patterns?format=turtle",
        "facts?at=soon",
        "facts?base=urn:a:",
        "schema?base=no iri/",
        "schema?base=urn:a",
    ] {
        server.get(&format!("c/export/{query}")).problem(400, "invalid_request");
    }
    assert_eq!((export(&server, "facts"), sheet(&server, "facts").len()), (String::new(), 1));
    assert_eq!(asserted(&server, ""), [""; 0]);
}

#[test]
fn the_command_writes_a_whole_file_or_leaves_the_old_one() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    server.ingest("c", "format=csv", PEOPLE);
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let saved = |name: &str| std::fs::read_to_string(path(name)).unwrap();
    // This one waits for the first model.
    assert_eq!(server.cli(&["export", "c", "schema"]).ok(), export(&server, "schema"));
    for (name, format) in [("a.CSV", "csv"), ("a.ttl", "turtle"), ("a.out", "jsonl")] {
        let run = server.cli(&["export", "c", "facts", "--at", "2012", "-o", &path(name)]);
        assert_says(&run.stderr, &[name, "wrote the facts"]);
        assert_eq!(saved(name), export(&server, &format!("facts?at=2012&format={format}")));
    }
    let before = saved("a.ttl");
    let cases: [(&[&str], &str); 3] = [
        (&["patterns"], "jsonl or csv"),
        (&["schema", "--at", "2012"], "--at is only for facts"),
        (&["facts", "--at", "soon"], "--at: write a date"),
    ];
    for (arguments, advice) in cases {
        let run = server.cli(&[&["export", "-o", &path("a.ttl"), "c"], arguments].concat());
        assert_says(&run.failure(), &[advice]);
    }
    assert_eq!((saved("a.ttl"), folder.path().read_dir().unwrap().count()), (before, 3));
}
