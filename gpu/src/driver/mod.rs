//! What the drivers for real hardware share, whatever their vendor.
//!
//! | Module | Job |
//! |---|---|
//! | `folders` | Lists the folders in which a vendor's libraries are sought |
//! | `rtc` | Calls a run-time compiler that has NVRTC's interface |
//! | `compiled` | Reads a compiled kernel, and keeps it in the disk cache |
//! | `status` | Turns a status code into an error |
//! | `stream` | Says what the two modules below need of a vendor's library, and polls for results |
//! | `pinned` | Owns pinned host memory |
//! | `staging` | Copies pageable memory at the speed of the bus |

pub(crate) mod compiled;
pub(crate) mod folders;
pub(crate) mod pinned;
pub(crate) mod rtc;
pub(crate) mod staging;
pub(crate) mod status;
pub(crate) mod stream;
