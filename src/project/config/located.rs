//! A setting, with the place that sets it.

use crate::base::Location;

#[derive(Clone, Debug)]
pub(crate) struct Located<T> {
    pub(crate) value: T,
    pub(crate) at: Location,
}
