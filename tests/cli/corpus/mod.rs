//! The cases of `tests/corpus`, run in process through the library.

mod case;
mod evidence;
mod verdicts;
mod wire;
