//! A file for each page, and for the larger parts of one.

pub mod corpus;
mod distribution;
pub mod entity;
pub mod health;
mod labels;
pub mod pattern;
pub mod patterns;
pub mod reference;
pub mod relations;
mod trends;
pub mod upload;
