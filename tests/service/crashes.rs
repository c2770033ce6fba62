//! Kills, signals and panics lose nothing, and count nothing twice.

use std::collections::BTreeSet;
use std::io::Read;
use std::time::Duration;

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Server, assert_has, assert_says, items, library, text};
use crate::process::{Launch, eventually};
use crate::restart::{answers, assert_same, sample_documents};

/// How many kills one store takes before it is compared with a clean run.
const KILLS_PER_ROUND: u64 = 20;
const SETTINGS: &str = r#"{"vectors": {"dimensions": 16}, "sketch": {"counters": 32, "keep": 16}}"#;

#[derive(Clone, Copy, Debug)]
enum Operation {
    Upload(usize),
    Withdraw(usize),
    /// Changing an alias has the next compaction recount.
    Alias(bool),
    Compact(bool),
}

/// Sentences in both languages, and triples enough for runs that get files of their own.
fn batches() -> Vec<(&'static str, String)> {
    let documents = sample_documents();
    let sentences = (0..8).map(|part| ("conllu", documents.iter().skip(part).step_by(8).join("")));
    let triples = (0..4).map(|part| {
        let row =
            |n: usize| format!("P{},verb{},T{},{}\n", n % 9_001, n % 7, n % 613, 1990 + n % 31);
        let rows: String = (part * 20_000..(part + 1) * 20_000).map(row).collect();
        ("csv", format!("subject,relation,object,date\n{rows}"))
    });
    sentences.chain(triples).collect()
}

/// What the acknowledged operations amount to.
#[derive(Default)]
struct Acknowledged {
    batches: BTreeSet<usize>,
    alias: bool,
}

impl Acknowledged {
    /// Tells whether an answer came. Repeating an operation that got none is safe.
    fn apply(&mut self, server: &Server, batches: &[(&str, String)], operation: Operation) -> bool {
        let (method, path, body) = match operation {
            Operation::Upload(n) => {
                ("POST", format!("c/batches?id=b{n}&format={}", batches[n].0), &*batches[n].1)
            }
            Operation::Withdraw(n) => ("DELETE", format!("c/batches/b{n}"), ""),
            Operation::Alias(true) => ("PUT", "c/aliases/T1".into(), r#"{"entity": "T2"}"#),
            Operation::Alias(false) => ("DELETE", "c/aliases/T1".into(), ""),
            Operation::Compact(wait) => {
                ("POST", format!("c/compactions?full=true&wait={wait}"), "")
            }
        };
        let Ok(reply) = server.try_send(method, &path, &[], body.as_bytes()) else { return false };
        assert!(reply.status < 300 || (method, reply.status) == ("DELETE", 404), "{}", reply.text);
        match operation {
            Operation::Upload(n) => drop(self.batches.insert(n)),
            Operation::Withdraw(n) => drop(self.batches.remove(&n)),
            Operation::Alias(set) => self.alias = set,
            Operation::Compact(_) => {}
        }
        true
    }

    /// Checks a restarted server. Only the batch of the unanswered operation may differ.
    fn check(&self, server: &Server, unanswered: Operation) {
        let listed = server.pages("c/batches?limit=1000", "batches").concat();
        let live = listed.iter().filter(|batch| !text(&batch["state"]).starts_with("withdraw"));
        let (ids, sentences): (Vec<usize>, Vec<u64>) = live
            .map(|batch| {
                (
                    text(&batch["id"])[1..].parse::<usize>().unwrap(),
                    batch["accepted"].as_u64().unwrap(),
                )
            })
            .unzip();
        assert!(ids.iter().all_unique(), "{ids:?}");
        assert_eq!(server.get("c").ok()["sentences"], sentences.iter().sum::<u64>());
        for &n in self.batches.symmetric_difference(&ids.into_iter().collect()) {
            let open =
                matches!(unanswered, Operation::Upload(m) | Operation::Withdraw(m) if m == n);
            assert!(open, "batch {n} was lost or came back, during {unanswered:?}");
        }
        let model = server.get("c/relations?limit=1");
        assert!(matches!(model.status, 200 | 409), "{}", model.text);
    }
}

fn round_of_kills(seed: u64, batches: &[(&str, String)]) {
    let mut random = StdRng::seed_from_u64(seed);
    let start = |arguments: &[&str]| {
        let server = Server::start_with(arguments);
        server.send("PUT", "c", &[], SETTINGS.as_bytes()).expect(201);
        server
    };
    let (mut server, mut done) = (start(&["--memory", "32MiB"]), Acknowledged::default());
    let mut operation = Operation::Upload(0);
    for _ in 0..KILLS_PER_ROUND {
        // From a few milliseconds to a second, so that short and long steps are both hit.
        let delay = Duration::from_secs_f64(10f64.powf(random.random_range(-2.3..0.0)));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(delay);
                server.process.signal("KILL");
            });
            while done.apply(&server, batches, operation) {
                operation = match random.random_range(0..10) {
                    0..4 => Operation::Upload(random.random_range(0..batches.len())),
                    4..7 => Operation::Withdraw(random.random_range(1..batches.len())),
                    7 => Operation::Alias(random.random()),
                    _ => Operation::Compact(random.random()),
                };
            }
        });
        server.kill_and_restart();
        done.check(&server, operation);
    }
    assert!(done.apply(&server, batches, operation));
    let (clean, mut again) = (start(&[]), Acknowledged::default());
    let uploads = done.batches.iter().map(|&n| Operation::Upload(n));
    assert!(
        uploads
            .chain([Operation::Alias(done.alias)])
            .all(|step| again.apply(&clean, batches, step))
    );
    server.compact("c");
    clean.compact("c");
    assert_same(&answers(&clean, "c"), &answers(&server, "c"));
}

/// `./dev crash` sets `KILLS` to 1,000.
#[test]
fn random_kills_with_retries_end_as_a_clean_run_does() {
    let kills = std::env::var("KILLS").map_or(2 * KILLS_PER_ROUND, |kills| kills.parse().unwrap());
    let batches = batches();
    for seed in 0..kills.div_ceil(KILLS_PER_ROUND) {
        eprintln!("round {seed}");
        round_of_kills(seed, &batches);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn every_write_is_synced_before_it_is_acknowledged() {
    let folder = TempDir::new().unwrap();
    let trace = folder.path().join("trace");
    let calls = "trace=write,writev,sendto,fsync,fdatasync";
    let strace =
        ["strace", "-D", "-f", "-y", "-s", "4096", "-e", calls, "-o", trace.to_str().unwrap()];
    let server = Server::launch(Launch::under(&strace), TempDir::new().unwrap());
    let body = "subject,relation,object\nAda,knows,Ben\n";
    // Each request, and something that only its own write to the log holds.
    let requests = [
        ("POST", "c/batches?format=csv&id=first&wait=true", body, "batch_id/first"),
        ("PUT", "c/aliases/Benjamin", r#"{"entity": "Ben"}"#, "Benjamin"),
        ("PUT", "c/patterns/knows/labels", r#"{"kind": "state"}"#, "labels/p_"),
        ("PATCH", "c", r#"{"vectors": {"dimensions": 77}}"#, ":77"),
        ("DELETE", "c/batches/first", "", r#"withdrawal\":1"#),
        ("DELETE", "c", "", r#"after\":null"#),
    ];
    for (method, path, body, _) in requests {
        server.send(method, path, &[], body.as_bytes()).ok();
    }
    let is_answer = |line: &&str| line.contains("HTTP/1.1 20");
    let trace = eventually("the trace has every answer", || {
        let trace = std::fs::read_to_string(&trace).unwrap();
        (trace.lines().filter(is_answer).count() == requests.len()).then_some(trace)
    });
    let mut lines = trace.lines();
    for (method, path, _, mark) in requests {
        let before_answer = lines.by_ref().take_while(|line| !is_answer(line)).collect_vec();
        let to_log = before_answer.iter().filter(|line| line.contains(".log>"));
        let mut from_write = to_log.skip_while(|line| !line.contains(mark));
        assert!(
            from_write.any(|line| line.contains("sync(")),
            "{method} {path}: {before_answer:#?}"
        );
    }
}

#[test]
fn sigterm_ends_the_server_with_half_sent_requests_open() {
    let mut server = Server::with_model(json!({}), "tsv", library());
    let head = "POST /v1/corpora/c/batches?format=csv HTTP/1.1\r\nHost: localhost\r\n";
    let half_body = format!("{head}Content-Length: 999\r\n\r\nsubject,relation,object\nA,b,C\n");
    let open = [server.connect(head), server.connect(&half_body)];
    server.post("c/batches?format=csv", &batches()[8].1).expect(201);
    server.post("c/compactions?full=true", "").expect(202);
    server.process.signal("TERM");
    assert_eq!(server.process.exit_code(), Some(0));
    for mut connection in open {
        let mut answer = String::new();
        connection.read_to_string(&mut answer).ok();
        assert!(!answer.starts_with("HTTP/1.1 2"), "{answer}");
    }
    server.kill_and_restart();
    let status = server.poll("c", |status| status["counted_seq"] == 2);
    assert_has(&status, json!({"batches": 2, "sentences": 20_151, "mentions": 20_601}));
    assert!(!items(&server.get("c/similar?pattern=wrote").ok()["similar"]).is_empty());
}

#[test]
fn a_panic_in_the_background_is_reported_and_the_service_goes_on() {
    let failures = "FAILPOINTS=counting=1*panic(lost count);compaction=1*off->1*panic(lost model)";
    let server = Server::launch(Launch::under(&["env", failures]), TempDir::new().unwrap());
    server.create("c", json!({}));
    server.post("c/batches?format=tsv", library()).expect(201);
    let status = server.poll("c", |status| !status["counting_error"].is_null());
    assert_says(&text(&status["counting_error"]), &["panic", "lost count"]);
    server.compact("c");
    assert_has(&server.get("c").ok(), json!({"mentions": 601, "counting_error": null}));

    let problem = server.post("c/compactions?wait=true", "").problem(500, "internal_error");
    assert_says(&text(&problem["detail"]), &["panic", "lost model"]);
    assert_has(&server.get("c").ok(), json!({"generation": 1, "compaction": {"state": "failed"}}));
    assert_has(&server.get("c/similar?pattern=wrote").ok(), json!({"generation": 1}));
    assert_has(&server.compact("c"), json!({"generation": 2}));
    assert_says(&server.process.log(), &["lost count", "lost model"]);
}

#[test]
fn a_cancelled_compaction_leaves_the_earlier_model_serving() {
    let slow_second = Launch::under(&["env", "FAILPOINTS=compaction=1*off->1*sleep(3000)"]);
    let server = Server::launch(slow_second, TempDir::new().unwrap());
    server.create("c", json!({}));
    server.ingest("c", "format=tsv", library());
    server.compact("c");
    let job = server.post("c/compactions", "");
    server.poll(job.header("location"), |job| job["state"] == "running");
    assert_has(&server.delete(job.header("location")).ok(), json!({"state": "cancelled"}));
    assert_has(&server.get("c/similar?pattern=wrote").ok(), json!({"generation": 1}));
    assert_has(&server.compact("c"), json!({"generation": 2}));
}

#[test]
fn a_model_that_would_not_fit_the_memory_is_refused_with_its_remedy() {
    let launch = Launch::under(&["env", "FAILPOINTS=memory=1*return"]);
    let server = Server::launch(launch, TempDir::new().unwrap());
    server.create("c", json!({}));
    server.ingest("c", "format=tsv", library());
    let problem = server.post("c/compactions?wait=true", "").problem(503, "out_of_resources");
    assert_says(&text(&problem["detail"]), &["of memory", "min_count.pattern"]);
    assert_has(&server.compact("c"), json!({"generation": 1}));
}
