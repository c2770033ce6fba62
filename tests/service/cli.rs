//! The commands, as clients of a running server.

use serde_json::json;
use tempfile::TempDir;

use crate::formats::{KNP, TSV, UD, fixtures};
use crate::harness::{SAMPLE_JA, Server, assert_has, assert_says, gzip, library, rows};

pub fn write(folder: &TempDir, name: &str, bytes: impl AsRef<[u8]>) -> String {
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path.to_str().unwrap().into()
}

fn ingest_tsv(server: &Server, triples: &str) {
    server.cli_with_input(&["ingest", "c", "-", "--format", "tsv"], triples.as_bytes()).ok();
}

#[test]
fn ingest_takes_the_format_from_the_extension_and_a_rerun_adds_nothing() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    server.create("c", json!({}));
    let files: Vec<_> = fixtures().map(|file| write(&folder, file.name, file.text)).collect();
    let arguments: Vec<_> = ["ingest", "c"].into_iter().chain(files.iter().map(|f| &**f)).collect();
    assert_says(&server.cli(&arguments).ok(), &["ja-ipa.cabocha: 2 sentences stored as batch 1\n"]);
    let expected: Vec<_> = fixtures().flat_map(|f| server.mentions(f.query, f.text)).collect();
    assert_eq!(server.export("c"), expected);
    assert_has(&server.get("c").ok(), json!({"batches": files.len(), "counted_seq": files.len()}));

    assert_eq!(server.cli(&arguments).ok().matches("already in").count(), files.len());
    assert_eq!(server.export("c"), expected);
}

#[test]
fn ingest_reads_compressed_files_and_standard_input() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    let compressed = gzip(KNP.text.as_bytes());
    for (name, bytes, accepted) in [("a.conllu.zst", SAMPLE_JA, 1500), ("B.KNP.GZ", &compressed, 2)]
    {
        let receipt = server.cli(&["--json", "ingest", "c", &write(&folder, name, bytes)]).json();
        assert_has(&receipt, json!({"accepted": accepted, "duplicate": false}));
    }
    let arguments = ["ingest", "piped", "-", "--format", "conllu", "--date", "1999", "--json"];
    for duplicate in [false, true] {
        let receipt = server.cli_with_input(&arguments, UD.text.as_bytes()).json();
        assert_has(&receipt, json!({"seq": 1, "accepted": 3, "duplicate": duplicate}));
    }
    assert_eq!(rows(&server.export("piped"), &["date"]), ["2010-06-01", "2010-06-01", "1999"]);
}

#[test]
fn similar_and_classify_wait_for_the_first_model_and_print_tables_or_json() {
    let server = Server::start();
    ingest_tsv(&server, &library());
    let table = server.cli(&["similar", "c", "X writes Y", "--variants"]).ok();
    assert_eq!(table.lines().next(), Some("X wrote Y"));
    for (pattern, direction) in [("X penned Y", "same"), ("X was written by Y", "inverse")] {
        assert_says(table.lines().find(|line| line.contains(pattern)).unwrap(), &[direction]);
    }
    let table = server.cli(&["classify", "c", "lives in"]).ok();
    assert_says(
        &table,
        &["X lives in Y (90 mentions)", "Y, given X", "X, given Y", "permanent", "unique"],
    );

    assert_eq!(
        server.cli(&["similar", "c", "wrote", "-n", "2", "--json"]).json(),
        server.get("c/similar?pattern=wrote&limit=2&collapse=true").ok()
    );
    assert_eq!(
        server.cli(&["classify", "c", "Y wrote X", "--json"]).json(),
        server.get("c/classification?pattern=Y wrote X").ok()
    );
    assert_says(&server.cli(&["compact", "c"]).ok(), &["published generation 2"]);
}

#[test]
fn a_corpus_is_managed_from_the_command_line() {
    let server = Server::start();
    let settings = server.cli(&["settings", "c", "compaction.auto=false", "vectors.weights=freq"]);
    assert_says(&settings.ok(), &["compaction.auto = false"]);
    assert_has(&server.get("c").ok(), json!({"settings": {"vectors": {"weights": "freq"}}}));
    server
        .cli_with_input(&["ingest", "c", "-", "--format=tsv", "--id=a/b c"], TSV.text.as_bytes())
        .ok();
    assert_eq!(server.cli(&["export", "c", "mentions"]).ok(), server.get("c/export/mentions").text);
    server.cli(&["alias", "add", "c", "K/L?", "Kelbrook Labs"]).ok();
    assert_says(&server.cli(&["alias", "list", "c"]).ok(), &["K/L?", "Kelbrook Labs"]);
    assert_says(&server.cli(&["status"]).ok(), &["1,204"]);
    server.cli(&["withdraw", "c", "a/b c"]).ok();
    assert_has(&server.get("c").ok(), json!({"sentences": 0}));
    assert_says(&server.cli(&["delete", "c"]).failure(), &["--yes"]);
    assert_says(&server.cli(&["delete", "c", "--yes"]).ok(), &["deleted c"]);
    server.get("c").problem(404, "unknown_corpus");
}

#[test]
fn errors_exit_non_zero_with_advice() {
    let (server, folder) = (Server::start(), TempDir::new().unwrap());
    server.create("c", json!({}));
    let good = write(&folder, "good.conllu", UD.text);
    let bad = write(&folder, "bad.conllu", UD.with("\tVBD\t", "\t"));
    let unknown = write(&folder, "notes.docx", "");
    let missing = good.replace("good", "missing");
    let cases: [(&[&str], &[&str]); 7] = [
        (&["ingest", "c", &bad], &["bad.conllu", "line 7", "columns"]),
        (&["ingest", "c", &good, &unknown], &["notes.docx", "--format"]),
        (&["ingest", "c", &good, &missing], &["missing.conllu"]),
        (&["ingest", "c", "-"], &["--format"]),
        (&["similar", "other", "wrote"], &["no corpus", "other"]),
        (&["similar", "c", "wrote"], &["kankei compact c"]),
        (&["settings", "c", "vectors.colour=red"], &["colour"]),
    ];
    for (arguments, advice) in cases {
        assert_says(&server.cli(arguments).failure(), advice);
    }
    assert_has(&server.get("c").ok(), json!({"batches": 0}));

    ingest_tsv(&server, &library());
    server.compact("c");
    assert_says(
        &server.cli(&["similar", "c", "X pennned Y"]).failure(),
        &["closest", "X penned Y"],
    );
    assert_says(
        &server.cli(&["ingest", "c", &bad, "--on-error", "skip"]).ok(),
        &["1 skipped", "line 7"],
    );
}

#[test]
fn an_address_that_does_not_answer_gets_advice() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let message = Server::start().cli(&["status", "--url", &url]).failure();
    assert_says(&message, &[&url, "kankei serve"]);
}

#[test]
fn text_from_a_corpus_cannot_drive_the_terminal() {
    let server = Server::start();
    server.create("c", json!({}));
    let active = "\u{1b}[31m\u{7}\u{9b}\u{202e}";
    let triples = library()
        .replace("Book", &format!("Book{active}"))
        .replace("penned", &format!("penned{active}"));
    ingest_tsv(&server, &triples);
    server.compact("c");
    let run = |arguments: &[&str], input: &str| server.cli_with_input(arguments, input.as_bytes());
    let extract = ["extract", "c", "-", "--format", "tsv"];
    let outputs = [
        run(&["patterns", "c"], "").ok(),
        run(&["pattern", "c", "wrote"], "").ok(),
        run(&["similar", "c", "wrote"], "").ok(),
        run(&["entity", "c", "Author 1"], "").ok(),
        run(&["similar", "c", "X pennned Y"], "").failure(),
        run(&extract, &triples).ok(),
        run(&extract, &TSV.with("1971-04", active)).failure(),
    ];
    for output in outputs {
        assert!(!output.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{output:?}");
        assert_says(&output, &["\\u{1b}[31m"]);
    }
}
