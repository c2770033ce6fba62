//! Random sequences of operations agree with a model that is simple enough to be plainly right.

use std::collections::BTreeMap;

use itertools::Itertools;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::harness::{Server, assert_has, items, rows};

const NAMES: [&str; 5] = ["Ada", "Ben", "Chie", "Dan", "Emi"];
const VERBS: [&str; 3] = ["knows", "helps", "follows"];

type Triple = (&'static str, &'static str, &'static str, u64);

#[derive(Default)]
struct Corpus {
    batches: BTreeMap<u8, Vec<Triple>>,
    last_seq: u64,
    /// Whether "Emi" is an alias of "Ada".
    aliased: bool,
    labels: BTreeMap<&'static str, &'static str>,
}

impl Corpus {
    /// The mentions of each pair in each pattern.
    fn counts(&self) -> BTreeMap<&str, BTreeMap<String, u64>> {
        let entity = |name| if self.aliased && name == "Emi" { "Ada" } else { name };
        let mut counts = BTreeMap::<_, BTreeMap<_, _>>::new();
        for &(x, verb, y, count) in self.batches.values().flatten() {
            *counts
                .entry(verb)
                .or_default()
                .entry(format!("{}|{}", entity(x), entity(y)))
                .or_default() += count;
        }
        counts
    }

    fn assert_counts_match(&self, server: &Server, name: &str) {
        let counts = self.counts();
        let mentions: u64 = counts.values().flat_map(BTreeMap::values).sum();
        assert_has(&server.get(name).ok(), json!({"mentions": mentions, "patterns": counts.len()}));
        for (verb, pairs) in counts {
            let listed = server.get(&format!("{name}/patterns/{verb}?limit=100")).ok();
            let listed = rows(items(&listed["pairs"]), &["x", "y", "count"]).into_iter().sorted();
            itertools::assert_equal(listed, pairs.iter().map(|(pair, n)| format!("{pair}|{n}")));
            let kind =
                server.get(&format!("{name}/classification?pattern={verb}")).ok()["kind"].take();
            let own = (kind["source"] == "user").then(|| kind["label"].as_str().unwrap());
            assert_eq!(own, self.labels.get(verb).copied());
        }
    }
}

fn upload(server: &Server, name: &str, corpus: &mut Corpus, random: &mut StdRng) {
    let (id, repeats): (u8, bool) = (random.random_range(0..6), random.random());
    let size = random.random_range(1..30);
    let fresh = std::iter::repeat_with(|| {
        let [x, verb, y] = [&NAMES[..], &VERBS, &NAMES].map(|words| *words.choose(random).unwrap());
        (x, verb, y, random.random_range(1..4))
    });
    let fresh = fresh.take(size).collect_vec();
    let triples = corpus.batches.get(&id).filter(|_| repeats).unwrap_or(&fresh).clone();
    let lines = triples.iter().map(|(x, verb, y, count)| format!("{x},{verb},{y},{count}\n"));
    let body = format!("subject,relation,object,count\n{}", lines.format(""));
    let path = format!("{name}/batches?format=csv&id={id}");
    server.post(&path, body.clone() + "Ada,,\n").problem(422, "bad_input");
    let reply = server.post(&path, body);
    match corpus.batches.get(&id) {
        Some(first) if *first == triples => {
            assert_has(&reply.expect(200), json!({"duplicate": true}))
        }
        Some(_) => drop(reply.problem(409, "batch_conflict")),
        None => {
            corpus.last_seq += 1;
            assert_has(&reply.expect(201), json!({"seq": corpus.last_seq}));
            corpus.batches.insert(id, triples);
        }
    }
}

fn run(seed: u64) {
    let (mut random, mut server) = (StdRng::seed_from_u64(seed), Server::start());
    let mut corpora = BTreeMap::<&str, Corpus>::new();
    for _ in 0..150 {
        let name = *["a", "b", "c"].choose(&mut random).unwrap();
        let corpus = corpora.entry(name).or_insert_with(|| {
            server.put(name, json!({})).expect(201);
            Corpus::default()
        });
        match random.random_range(0..20) {
            0..8 => upload(&server, name, corpus, &mut random),
            8..11 => {
                if let Some((id, _)) = corpus.batches.pop_first() {
                    server.delete(&format!("{name}/batches/{id}")).expect(202);
                }
            }
            11 => {
                corpus.aliased ^= true;
                let method = if corpus.aliased { "PUT" } else { "DELETE" };
                server
                    .send(method, &format!("{name}/aliases/Emi"), &[], br#"{"entity": "Ada"}"#)
                    .expect(204);
            }
            12..16 => {
                server.post(&format!("{name}/compactions?wait=true"), "").ok();
                if let Some(&(_, verb, ..)) = corpus.batches.values().flatten().next() {
                    let kind = *["state", "event"].choose(&mut random).unwrap();
                    server
                        .put(&format!("{name}/patterns/{verb}/labels"), json!({"kind": kind}))
                        .ok();
                    corpus.labels.insert(verb, kind);
                }
                corpus.assert_counts_match(&server, name);
            }
            16 => {
                server.delete(name).expect(204);
                corpora.remove(name);
            }
            17 => {
                server.process.signal("TERM");
                assert_eq!(server.process.exit_code(), Some(0));
                server.kill_and_restart();
            }
            _ => server.kill_and_restart(),
        }
        let listed = server.get("/v1/corpora").ok();
        let expected = corpora.iter().map(|(name, Corpus { batches, last_seq, .. })| {
            format!("{name}|{}|{}|{last_seq}", batches.len(), batches.values().flatten().count())
        });
        let listed = rows(items(&listed["corpora"]), &["name", "batches", "sentences", "last_seq"]);
        assert_eq!(listed, expected.collect_vec(), "seed {seed}");
    }
}

#[test]
fn random_operations_with_reopening_agree_with_a_simple_model() {
    (0..4).for_each(run);
}
