//! Who is let in, and to do what.

use serde_json::json;
use tempfile::TempDir;

use crate::formats::UD;
use crate::harness::{Server, assert_says, library, text};
use crate::process::{Launch, eventually};

#[test]
fn an_api_key_guards_all_but_the_probes() {
    let server = Server::start_with(&["--api-key", "sesame"]);
    let with = |value, path| server.send("GET", path, &[("authorization", value)], b"");
    for path in ["/", "/metrics", "/v1/corpora"] {
        server.get(path).problem(401, "unauthorized");
        for wrong in ["Bearer sesam", "Bearer sesame2", "Bearer", "sesame"] {
            with(wrong, path).problem(401, "unauthorized");
        }
        with("Bearer sesame", path).expect(200);
        // A browser sends it as a password: this is `any:sesame`.
        with("Basic YW55OnNlc2FtZQ==", path).expect(200);
    }
    server.post("c/batches", UD.text).problem(401, "unauthorized");
    with("Bearer sesame", "c").problem(404, "unknown_corpus");
    server.get("/healthz").expect(200);
    server.get("/readyz").expect(200);
    assert_says(&server.cli(&["status"]).failure(), &["KANKEI_API_KEY"]);
    server.cli(&["--api-key", "sesame", "status"]).ok();
}

#[test]
fn pages_of_other_sites_are_refused() {
    let server = Server::start();
    let post = |header| server.send("POST", "c/batches", &[header], UD.text.as_bytes());
    for origin in ["https://other.example", "http://127.0.0.1:1", "null"] {
        post(("origin", origin)).problem(403, "foreign_origin");
    }
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"] {
        post(("host", host)).problem(403, "foreign_host");
    }
    server.get("c").problem(404, "unknown_corpus");
    post(("origin", &server.url)).expect(201);
    post(("host", "localhost")).expect(201);
}

#[test]
fn a_foreign_host_cannot_read_either() {
    let server = Server::start();
    for path in ["/", "/metrics", "/v1/corpora", "/v1/backup"] {
        server.send("GET", path, &[("host", "other.example")], b"").problem(403, "foreign_host");
    }
}

#[test]
fn an_address_beyond_loopback_needs_a_key() {
    let data = TempDir::new().unwrap();
    for keys in [&[][..], &["--api-key", ""], &["--api-key", " ", "--read-keys", ","]] {
        let launch = Launch::default().arguments(&[&["--listen", "0.0.0.0:0"], keys].concat());
        assert_says(&launch.serve(data.path()).err().unwrap(), &["KANKEI_API_KEY"]);
    }
    assert_eq!(data.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_read_key_changes_nothing_and_no_key_is_logged() {
    let keys = ["--write-keys", "w-secret-1,w-secret-2", "--read-keys", "r-secret"];
    let server = Server::start_with(&[&keys[..], &["--log", "trace"]].concat());
    let send = |key: &str, method: &str, path: &str, body: &str| {
        server.send(method, path, &[("authorization", &format!("Bearer {key}"))], body.as_bytes())
    };
    send("w-secret-1", "POST", "c/batches?format=tsv", &library()).expect(201);
    send("w-secret-2", "POST", "c/compactions?wait=true", "").expect(200);
    for (route, operations) in
        send("r-secret", "GET", "/openapi.json", "").ok()["paths"].as_object().unwrap()
    {
        let path = route.replace("{corpus}", "c").replace(['{', '}'], "");
        for method in operations.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            let asks = method == "GET" && path != "/v1/backup"
                || path.ends_with("/extract")
                || path.ends_with("/scores");
            let reply = send("r-secret", &method, &path, "");
            assert_eq!(reply.json["code"] == "read_only_key", !asks, "{method} {path}");
            let probe = ["/healthz", "/readyz"].contains(&&*path);
            assert_eq!(
                send("x-secret", &method, &path, "").status == 401,
                !probe,
                "{method} {path}"
            );
        }
    }
    send("r-secret", "GET", "c/similar?pattern=wrote", "").expect(200);
    assert!(!server.process.log().contains("secret"));
}

#[test]
fn no_name_from_a_request_becomes_a_path() {
    let server = Server::start();
    for name in ["..%2F..%2Fescaped", "%2E%2E", "a%00b", "a.b"] {
        server.post(&format!("{name}/batches"), UD.text).problem(400, "invalid_request");
    }
    server.ingest("escaped", "id=../escaped&name=../escaped", UD.text);
    server.put("escaped/aliases/..%2Fescaped", json!({"entity": "/escaped"})).expect(204);
    server.compact("escaped");
    server.delete("escaped/batches/..%2Fescaped").expect(202);
    let found =
        std::process::Command::new("find").arg(server.data()).args(["-name", "*escaped*"]).output();
    assert_eq!(found.unwrap().stdout, b"");
    assert!(!server.data().with_file_name("escaped").exists());
}

#[test]
fn a_request_id_is_in_the_answer_and_in_the_json_log() {
    let server = Server::start_with(&["--log", "debug", "--log-format", "json"]);
    let id_for = |own| {
        server
            .send("GET", "/v1/corpora", &[("x-request-id", own)], b"")
            .header("x-request-id")
            .to_owned()
    };
    assert_eq!(id_for("job-17"), "job-17");
    let made = id_for("not \"plain\"");
    assert!(made.parse::<u64>().is_ok() && made != id_for(""), "{made}");
    eventually("the request is logged", || {
        let log = server.process.log();
        let mut lines =
            log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        lines.find(|line| text(&line["span"]["id"]) == "job-17" && line["status"] == 200)
    });
}
