//! Black-box tests of the real binary, through real HTTP. Each test has a server of its own.

#![allow(clippy::unwrap_used)]

mod api;
mod batches;
mod classification;
mod cli;
mod extraction;
mod facts;
mod formats;
mod harness;
mod parses;
mod restart;
mod similarity;
