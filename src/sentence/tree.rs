//! Checks that a sentence's heads form a tree, or several.

/// Why a sentence's heads do not form a tree.
#[derive(Debug)]
pub struct TreeError {
    /// The index of the token at fault.
    pub token: usize,
    /// What is wrong with it.
    pub reason: &'static str,
}

/// Walks up from each token, marking the way in `visits`; meeting this walk's own mark is a cycle.
pub(super) fn check(
    tokens: usize,
    head: impl Fn(usize) -> Option<usize>,
    visits: &mut Vec<usize>,
) -> Result<(), TreeError> {
    const UNSEEN: usize = usize::MAX;
    visits.clear();
    visits.resize(tokens, UNSEEN);
    for start in 0..tokens {
        let mut token = start;
        while visits[token] == UNSEEN {
            visits[token] = start;
            let Some(head) = head(token) else { break };
            let reason = match visits.get(head) {
                None => "its head is past the end of the sentence",
                Some(&walk) if walk == start => "its head leads back to it: a cycle",
                Some(_) => {
                    token = head;
                    continue;
                }
            };
            return Err(TreeError { token, reason });
        }
    }
    Ok(())
}
