//! What carries over from one copy of a prepared map to a later copy of the same map.

use super::PreparedMap;
use super::journal::Journal;

/// Where a copy began.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fork {
    /// The original's version when the copy was taken.
    original: u64,
    /// The copy's own version for the same state.
    own: u64,
}

/// The journal of a copy that has been given up.
#[derive(Debug)]
pub(crate) struct History {
    journal: Journal,
    fork: Fork,
}

impl PreparedMap {
    /// Makes this fresh copy a later version of an `earlier` one, even if that was edited, so that
    /// what rests on the earlier one's versions is repaired and not made again.
    pub(crate) fn continue_from(&mut self, earlier: Option<History>) -> Fork {
        let original = self.version();
        if let Some(History { mut journal, fork }) = earlier
            && let (Some(undone), Some(new)) = (journal.since(fork.own), self.journal.since(fork.original))
        {
            if (journal.version(), original) != (fork.own, fork.original) {
                journal.record([undone, new].concat().into_iter());
            }
            self.journal = journal;
        }
        Fork { original, own: self.version() }
    }

    pub(crate) fn into_history(self, fork: Fork) -> History {
        History { journal: self.journal, fork }
    }
}
