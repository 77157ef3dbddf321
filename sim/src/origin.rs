//! What a loaded kernel was built from, which decides whether another device can reuse it.

use std::sync::Arc;

use upsweep_spec::port::driver::Program;

use crate::compiler::Compiler;
use crate::config::{Config, Policy};

/// All that a module was built from.
pub(crate) struct Origin {
    pub program: Arc<Program>,
    config: Config,
    compiler: Arc<Compiler>,
}

impl Origin {
    pub(crate) fn new(program: Program, config: &Config, compiler: &Arc<Compiler>) -> Self {
        // These settings have no effect on a compile.
        let config = Config { seed: 0, policy: Policy::Random, capacity: 0, ..config.clone() };
        Self { program: Arc::new(program), config, compiler: Arc::clone(compiler) }
    }
}

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.program == other.program
            && self.config == other.config
            && Arc::ptr_eq(&self.compiler, &other.compiler)
    }
}
