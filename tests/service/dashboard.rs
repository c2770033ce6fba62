//! The dashboard's pages as the server renders them. The browser's part is tested from Python.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::*;
use crate::process::Launch;

/// The body of a page that was shown.
#[track_caller]
fn page(server: &Server, path: &str) -> String {
    let reply = server.get(path);
    assert_eq!(reply.status, 200, "{path}: {}", reply.text);
    reply.text
}

/// The words of a page, without its tags.
fn words(html: &str) -> String {
    html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect()
}

/// The markup of the section with an id.
#[track_caller]
fn section<'a>(html: &'a str, id: &str) -> &'a str {
    let (_, rest) = html.split_once(&format!("aria-labelledby=\"{id}-title\">")).unwrap();
    rest.split_once("</section>").unwrap().0
}

fn addresses(html: &str) -> impl Iterator<Item = String> {
    let values = [" href=\"", " src=\""].into_iter().flat_map(|name| html.split(name).skip(1));
    let addresses = values.map(|rest| rest.split(['"', '#']).next().unwrap());
    addresses.filter(|address| !address.is_empty()).map(|address| address.replace("&amp;", "&"))
}

#[test]
fn health_shows_the_corpora_with_ingest_latency_and_failures() {
    let server = Server::start();
    assert_says(&page(&server, "/"), &["There is no corpus yet", "kankei ingest", "type=\"file\""]);
    server.create("c", json!({}));
    server.ingest("c", "format=tsv", library());
    server.compact("c");
    server.get("c/similar?pattern=wrote").ok();
    server.get("c/similar?pattern=juggled").expect(404);
    for _ in 0..2 {
        server
            .post("c/batches?format=csv", "subject,relation,object,date\na,b,c,soon\n")
            .expect(422);
    }
    let health = page(&server, "/");
    assert_says(&health, &["All is well", "timelines", "Disk free"]);
    assert_says(section(&health, "corpora"), &[">c<", ">151<", ">601<", "generation 1"]);
    assert_says(section(&health, "ingest"), &["151 in all"]);
    assert_says(section(&health, "latency"), &["GET …/similar"]);
    let failures = words(section(&health, "failures"));
    assert_says(&failures, &["POST /v1/corpora/c/batches", "2 times", "line 2", "on_error=skip"]);
    assert!(!failures.contains("juggled"), "a question without an answer is no failure");
}

#[test]
fn a_problem_names_its_fix_until_it_is_fixed() {
    let server = Server::start();
    server.create("c", json!({}));
    server.ingest("c", "format=tsv", library());
    for path in ["/", "/corpus?corpus=c"] {
        assert_says(&words(&page(&server, path)), &["out of date", "Fix: Run kankei compact c."]);
    }
    assert_says(&page(&server, "/pattern?corpus=c&pattern=wrote"), &["needs a model", "Author 7"]);
    server.compact("c");
    assert!(!page(&server, "/").contains("Fix:"));
}

#[test]
fn a_failed_compaction_is_a_problem_and_stays_among_the_failures() {
    let launch = Launch::under(&["env", "FAILPOINTS=compaction=1*panic(lost model)"]);
    let server = Server::launch(launch, tempfile::TempDir::new().unwrap());
    server.create("c", json!({}));
    server.ingest("c", "format=tsv", library());
    server.post("c/compactions?wait=true", "").expect(500);
    let problem = ["1 problem", "The last compaction failed", "lost model", "kankei compact c"];
    assert_says(&page(&server, "/"), &problem);
    server.compact("c");
    assert_says(&page(&server, "/"), &["All is well", "compaction of c", "lost model"]);
}

#[test]
fn metrics_tell_of_the_disk_the_memory_and_the_model() {
    let metrics = Server::with_model(json!({}), "tsv", library()).get("/metrics").text;
    let gauge = |name: &str| -> u64 {
        metrics.lines().find_map(|line| line.strip_prefix(name)).unwrap().trim().parse().unwrap()
    };
    for (gauge_name, part) in [("kankei_disk_bytes", "free"), ("kankei_memory_bytes", "resident")] {
        let [part, total] =
            [part, "total"].map(|kind| gauge(&format!("{gauge_name}{{kind=\"{kind}\"}}")));
        assert!((1..=total).contains(&part), "{gauge_name}");
    }
    assert!(gauge("kankei_model_published_seconds{corpus=\"c\"}") > 1_700_000_000);
}

#[test]
fn a_full_disk_is_a_problem() {
    let server = Server::start_with(&["--disk-reserve", "1000PB"]);
    assert_says(&words(&page(&server, "/")), &["Writes are refused", "Fix: Free space"]);
}

#[test]
fn a_full_sketch_shows_its_error() {
    let server =
        Server::with_model(json!({"sketch": {"counters": 8, "keep": 8}}), "tsv", library());
    let overview = page(&server, "/corpus?corpus=c");
    assert_says(section(&overview, "sketches"), &["8 of 8 counters", "≤ 6", "sketch.counters"]);
    assert_says(&page(&server, "/pattern?corpus=c&pattern=wrote"), &["at most 6 mentions"]);
}

#[test]
fn a_pattern_has_neighbours_labels_and_marked_examples() {
    let server = Server::with_model(json!({}), "conllu", unzstd(SAMPLE_EN));
    let found = words(&page(&server, "/patterns?corpus=c&q=writing"));
    assert_says(&found, &["X wrote Y", "X was written by Y"]);
    assert!(!found.contains("X lives in Y"));
    let wrote = page(&server, "/pattern?corpus=c&pattern=X writes Y");
    assert_says(&words(section(&wrote, "neighbours")), &["X was written by Yinverse", "Both join"]);
    for side in ["x", "y"] {
        assert_eq!(wrote.matches(&format!("<mark class=\"{side}\">")).count(), 6);
    }
    server.put("c/patterns/X wrote Y/labels", json!({"x_to_y": {"uniqueness": "unique"}})).ok();
    let corrected = page(&server, "/pattern?corpus=c&pattern=X wrote Y");
    assert_says(section(&corrected, "labels"), &["your label", "<option selected>unique"]);
}

#[test]
fn marks_find_other_spellings_and_say_what_they_cannot_find() {
    let rows = "subject\trelation\tobject\tevidence\n\
        Ada Lovelace\tvisited\tFrance\tLovelace saw the French coast.\n\
        Al\tvisited\tUlm\tUlm is far, but Alice says AL saw Ulm.\n\
        Bea\tvisited\tOslo\tShe saw Oslo.\n\
        花子\tvisited\t京都\t昨日、花子は京都を訪れた。\n";
    let server = Server::with_model(json!({}), "tsv", rows);
    let examples = page(&server, "/pattern?corpus=c&pattern=visited")
        .replace("<mark class=\"x\">", "[x ")
        .replace("<mark class=\"y\">", "[y ")
        .replace("</mark>", "]");
    let marked = [
        "[x Lovelace] saw the [y French] coast.",
        "Ulm is far, but Alice says [x AL] saw [y Ulm].",
        "She saw [y Oslo].X is Bea",
        "昨日、[x 花子]は[y 京都]を訪れた。",
    ];
    assert_says(&words(&examples), &marked);
}

#[test]
fn values_are_shown_by_month_and_facts_on_a_timeline() {
    let rows = "subject,relation,object,date,count\nAda,lives in,Lyon,2019-01-05,3\n\
        Ada,lives in,Lyon,2019-01-20,1\nAda,lives in,Osaka,2023-04,2\nBen,lives in,Lyon,2020-02,1\n";
    let server = Server::with_model(json!({}), "csv", rows);
    let pattern = |rest: &str| page(&server, &format!("/pattern?corpus=c&pattern=lives in{rest}"));
    assert_says(&pattern(""), &["2019-01 · Lyon: 4", "2023-04 · Osaka: 2", "<b>0.00</b>"]);
    assert_says(&pattern("&second=2018-12"), &["<b>1.00</b>"]);
    assert_says(&pattern("&side=y&entity=lyon"), &["2019-01 · Ada: 4", "2020-02 · Ben: 1"]);
    let facts = |rest: &str| words(&page(&server, &format!("/entity?corpus=c&entity=ada{rest}")));
    assert_says(&facts(""), &["Osakacurrent", "Lyonsuperseded", "2019-01: 4 mentions"]);
    assert_says(&facts("&at=2020"), &["Lyoncurrent"]);
    assert!(!facts("&at=2020").contains("Osaka"));
}

#[test]
fn the_map_puts_alike_patterns_together() {
    let server = Server::with_model(json!({}), "conllu", unzstd(SAMPLE_EN));
    let html = page(&server, "/relation?corpus=c&pattern=X acquired Y");
    let spots = section(&html, "map").split("<circle class=\"s").skip(1).map(|circle| {
        let share = |name: &str| -> f64 {
            circle.split(name).nth(1).unwrap().split('%').next().unwrap().parse().unwrap()
        };
        (circle.starts_with('0'), share("cx=\""), share("cy=\""))
    });
    let (members, others): (Vec<_>, Vec<_>) = spots.partition(|&(member, ..)| member);
    let mean_distance = |spots: &[(bool, f64, f64)]| {
        let distances = spots.iter().map(|(_, x, y)| (x - members[0].1).hypot(y - members[0].2));
        distances.sum::<f64>() / spots.len() as f64
    };
    assert!(2.0 * mean_distance(&members[1..]) < mean_distance(&others));
}

#[test]
fn every_link_is_relative_and_works_and_markup_stays_text() {
    let hostile = library()
        .replace("Author", "<script>\"'&#?/")
        .replace("wrote", "<img src=x onerror=alert(1)>")
        .replace("Town", "</title></svg><iframe>");
    let server = Server::with_model(json!({}), "tsv", hostile);
    server.post("c/batches?format=csv&date=<iframe>", "").expect(400);
    let (mut waiting, mut seen) = (vec!["./".to_owned()], BTreeSet::new());
    while let Some(address) = waiting.pop() {
        assert!(!address.starts_with('/') && !address.contains(':'), "{address}");
        // One link for each page and set of parameters, and for each pattern.
        let parts = address.split('&').map(|part| match part.split_once('=') {
            Some((name, _)) if name != "pattern" => name,
            _ => part,
        });
        if !seen.insert(parts.collect::<String>()) {
            continue;
        }
        let reply = server.get(&format!("/{}", address.trim_start_matches("./")));
        assert_eq!(reply.status, 200, "{address}: {}", reply.text);
        if reply.header("content-type").starts_with("text/html") {
            let policy = reply.header("content-security-policy");
            assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
            for markup in ["<script>", "<img src=x", "<iframe", " style="] {
                assert!(!reply.text.contains(markup), "{markup} in {address}");
            }
            waiting.extend(addresses(&reply.text));
        }
    }
    for path in
        ["corpus?", "patterns?", "pattern?", "relations?", "relation?", "entity?", "reference"]
    {
        assert!(seen.iter().any(|address| address.contains(path)), "{path}");
    }
}

#[test]
fn a_view_that_cannot_be_shown_says_why() {
    let server = Server::with_model(json!({}), "tsv", library());
    let refusals = [
        ("/corpus?corpus=other", 404, "no corpus named"),
        ("/pattern?corpus=c&pattern=<b>juggled", 404, "&lt;b&gt;juggled"),
        ("/entity?corpus=c&entity=Author 1&at=soon", 400, "is not a date"),
        ("/patterns?corpus=c&page=minus", 400, "page"),
        ("/entity?corpus=c&entity=Nobody", 200, "No entity is called"),
        ("/pattern?corpus=c&pattern=wrote&page=4294967295", 200, "no sentence to show"),
    ];
    for (path, status, why) in refusals {
        let reply = server.get(path);
        assert_says(&reply.text, &["<nav", why]);
        reply.expect(status);
    }
}

#[test]
fn long_lists_are_paged_and_a_large_table_is_searched_by_word() {
    let server = Server::start();
    (0..20).for_each(|n| server.create(&format!("n{n:02}"), json!({})));
    let corpora = |rest: &str| words(section(&page(&server, &format!("/?{rest}")), "corpora"));
    assert!(corpora("").contains("n14") && !corpora("").contains("n15"));
    assert!(corpora("page=2").contains("n15") && !corpora("page=2").contains("n14"));
    assert!(corpora("q=N19").contains("n19") && !corpora("q=N19").contains("n00"));
    let rows = (0..21_000).map(|n| format!("A{n},word{n} of,B{n},1\n"));
    let rows = format!("subject,relation,object,count\nA,leads,B,9\n{}", rows.collect::<String>());
    server.create("c", json!({"min_count": {"pattern": 5}}));
    server.ingest("c", "format=csv", rows);
    let patterns = |query: &str| words(&page(&server, &format!("/patterns?corpus=c&q={query}")));
    assert_says(&patterns(""), &["a sample of 20,000", "Next"]);
    server.compact("c");
    assert_says(&patterns("lea"), &["X leads Y", "drawn from the model"]);
    assert_says(&patterns("word20999"), &["X word20999 of Y"]);
}

#[test]
fn the_reference_has_every_route_and_schema() {
    let server = Server::start();
    let (api, reference) = (server.get("/openapi.json").ok(), page(&server, "/reference"));
    for path in api["paths"].as_object().unwrap().keys() {
        assert_says(&reference, &[&format!(">{path}<")]);
    }
    for link in reference.split("href=\"#").skip(1) {
        assert_says(&reference, &[&format!("id=\"{}\"", link.split('"').next().unwrap())]);
    }
    assert_says(&reference, &["date_order", "shift_jis", "p_permanent"]);
}
