//! Random choices that a seed repeats on every platform and in every release (SplitMix64).

#[derive(Debug, Clone)]
pub struct Rng(u64);

impl Rng {
    /// Each `name` gets a sequence of its own, so that one tool's calls do not shift another's.
    pub fn new(seed: u64, name: &str) -> Self {
        let mix = |state: u64, byte: u8| Self(state ^ u64::from(byte)).next();
        Self(name.bytes().fold(Self(seed).next(), mix))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit.max(1) as u64) as usize
    }

    pub fn one_in(&mut self, ways: usize) -> bool {
        self.below(ways) == 0
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Prefers the first items.
    pub fn pick_early<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        let reach = self.below(items.len()) + 1;
        items.get(self.below(reach))
    }
}
