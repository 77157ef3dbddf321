//! The test suite that every upsweep backend must pass.
