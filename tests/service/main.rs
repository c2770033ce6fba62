//! Black-box tests of the real binary, through real HTTP. Each test has a server of its own.

#![allow(clippy::unwrap_used)]

mod api;
mod batches;
mod cli;
mod formats;
mod harness;
mod restart;
