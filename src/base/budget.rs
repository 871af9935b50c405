//! A bound on work that is counted in steps, so that a result never depends on the clock.

use super::limits;

#[derive(Clone, Debug)]
pub(crate) struct Budget {
    steps_left: usize,
    depth_left: usize,
}

/// Which bound of a [`Budget`] was exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exhausted {
    Steps,
    Depth,
}

impl Budget {
    pub(crate) fn new(steps: usize, depth: usize) -> Self {
        Self { steps_left: steps, depth_left: depth }
    }

    /// For reading a message of `length` bytes, at one step for each value. Some values take no bytes, so the
    /// length alone would not bound their number.
    pub(crate) fn for_message(length: usize) -> Self {
        let values = length
            .saturating_mul(limits::VALUES_PER_BYTE)
            .saturating_add(limits::MESSAGE_VALUES);
        Self::new(values, limits::NESTING)
    }

    #[inline]
    pub(crate) fn step(&mut self) -> Result<(), Exhausted> {
        self.spend(1)
    }

    /// Once it has failed, no further step succeeds.
    #[inline]
    pub(crate) fn spend(&mut self, steps: usize) -> Result<(), Exhausted> {
        let left = self.steps_left.checked_sub(steps);
        self.steps_left = left.unwrap_or(0);
        if left.is_some() { Ok(()) } else { Err(Exhausted::Steps) }
    }

    /// Goes one level down. If that succeeds, [`Self::ascend`] must follow.
    #[inline]
    pub(crate) fn descend(&mut self) -> Result<(), Exhausted> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or(Exhausted::Depth)?;
        Ok(())
    }

    #[inline]
    pub(crate) fn ascend(&mut self) {
        self.depth_left += 1;
    }

    pub(crate) fn steps_left(&self) -> usize {
        self.steps_left
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.steps_left == 0
    }
}
