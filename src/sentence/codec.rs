//! A block as the bytes of the log. Decoding checks all that the rest of the code relies on.

use super::block::{DocumentEntry, SentenceEntry};
use super::{Block, Symbol, Token, Triple, Word, tree};

/// Faster than the default by half, for 8% more bytes.
const ZSTD_LEVEL: i32 = 1;
/// Above what the limits on a line and a passage let a block reach.
const MAX_BYTES: u64 = 256 << 20;

/// Why some bytes are not a block.
#[derive(Debug, thiserror::Error)]
#[error("a block of the log {0}")]
pub struct BadBlock(&'static str);

impl Block {
    /// The block, compressed.
    pub fn encode(&self) -> Vec<u8> {
        let plain = postcard::to_stdvec(self).expect("a block's lists have known lengths");
        zstd::bulk::compress(&plain, ZSTD_LEVEL).expect("zstd takes any bytes")
    }

    /// The block that [`Self::encode`] was called on.
    pub fn decode(encoded: &[u8]) -> Result<Self, BadBlock> {
        let length = zstd::zstd_safe::get_frame_content_size(encoded).ok().flatten();
        let length = length.filter(|&length| length <= MAX_BYTES).ok_or(BadBlock("has no size"))?;
        let plain = zstd::bulk::decompress(encoded, length as usize);
        let plain = plain.map_err(|_| BadBlock("cannot be decompressed"))?;
        let block: Self =
            postcard::from_bytes(&plain).map_err(|_| BadBlock("cannot be decoded"))?;
        block.is_sound().then_some(block).ok_or(BadBlock("contradicts itself"))
    }

    fn is_sound(&self) -> bool {
        let known = |symbols: &[Symbol]| symbols.iter().all(|s| s.index() < self.strings.count());
        let word = |&Word { form, lemma, upos, xpos, features }: &Word| {
            known(&[form, lemma, upos, xpos, features])
        };
        let token = |token: &Token| {
            (token.word as usize) < self.words.len() && known(&[token.label, token.name])
        };
        let triple = |&Triple { subject, relation, object, document, evidence, .. }: &Triple| {
            known(&[subject, relation, object, document, evidence])
        };
        let (mut start, mut visits) = (0, Vec::new());
        let sentence = |&SentenceEntry { id, tokens_end }: &SentenceEntry| {
            let end = tokens_end as usize;
            let tokens =
                self.tokens.get(std::mem::replace(&mut start, end)..end).unwrap_or_default();
            let head = |at: usize| {
                (tokens[at].head != 0).then(|| at.wrapping_add_signed(tokens[at].head.into()))
            };
            known(&[id])
                && !tokens.is_empty()
                && tree::check(tokens.len(), head, &mut visits).is_ok()
        };
        let document = |&DocumentEntry { id, sentences_end, .. }: &DocumentEntry| {
            known(&[id]) && sentences_end as usize <= self.sentences.len()
        };
        self.strings.is_sound()
            && self.words.iter().all(word)
            && self.tokens.iter().all(token)
            && self.triples.iter().all(triple)
            && self.sentences.iter().all(sentence)
            && self.documents.iter().all(document)
            && self.documents.is_sorted_by_key(|document| document.sentences_end)
    }
}
