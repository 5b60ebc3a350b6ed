//! Dial's bucket queue: no sorting, at the price of any order within a bucket.

/// A bucket spans two to this power in cost, which is a fifth of a cell.
const WIDTH_BITS: u32 = 9;
const MOST_BUCKETS: u64 = 1 << 22;

#[derive(Clone, Debug, Default)]
pub struct Buckets {
    /// For each bucket, one more than the index of its newest entry.
    heads: Vec<u32>,
    /// A node, and what its bucket's head was before.
    entries: Vec<[u32; 2]>,
    /// No bucket before this has an entry.
    first: usize,
}

impl Buckets {
    pub fn clear(&mut self) {
        self.heads.clear();
        self.entries.clear();
        self.first = usize::MAX;
    }

    /// Says whether it has a bucket for so high an `estimate`.
    #[inline(always)]
    pub fn push(&mut self, estimate: u64, node: u32) -> bool {
        let bucket = (estimate >> WIDTH_BITS).min(MOST_BUCKETS) as usize;
        if bucket >= self.heads.len() {
            if bucket as u64 == MOST_BUCKETS {
                return false;
            }
            self.heads.resize((bucket + 256).min(MOST_BUCKETS as usize), 0);
        }
        self.entries.push([node, self.heads[bucket]]);
        (self.heads[bucket], self.first) = (self.entries.len() as u32, self.first.min(bucket));
        true
    }

    /// The newest node of the first bucket.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        while *self.heads.get(self.first)? == 0 {
            self.first += 1;
        }
        let [node, older] = self.entries[self.heads[self.first] as usize - 1];
        self.heads[self.first] = older;
        Some(node)
    }
}
