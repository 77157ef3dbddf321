//! Compiles each kernel once, the first time that a call needs it.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upsweep_spec::port::{Error, Result, lock};

use super::limits::Limits;
use super::queue::Queue;
use crate::print;
use crate::program::{Access, Program};

#[derive(Default)]
pub(crate) struct Pipelines(Mutex<FxHashMap<Program, Arc<Kernels>>>);

/// The kernels of one program, which share its bindings and its arguments.
pub(crate) struct Kernels {
    pub(crate) bindings: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    compiled: Mutex<Vec<Kernel>>,
}

struct Kernel {
    function: &'static str,
    shader: String,
    pipeline: wgpu::ComputePipeline,
}

impl Pipelines {
    pub(crate) fn of(&self, queue: &Queue, program: &Program) -> Result<Arc<Kernels>> {
        let mut known = lock(&self.0);
        if let Some(kernels) = known.get(program) {
            return Ok(Arc::clone(kernels));
        }
        let kernels = Arc::new(
            queue.checked("laying out a kernel", || Kernels::new(&queue.device, program))?,
        );
        Ok(Arc::clone(known.entry(program.clone()).or_insert(kernels)))
    }

    pub(crate) fn shaders(&self) -> Vec<String> {
        let programs = Vec::from_iter(lock(&self.0).values().cloned());
        let shaders = |kernels: &Arc<Kernels>| {
            Vec::from_iter(lock(&kernels.compiled).iter().map(|kernel| kernel.shader.clone()))
        };
        programs.iter().flat_map(shaders).collect()
    }
}

impl Kernels {
    fn new(device: &wgpu::Device, program: &Program) -> Self {
        let entry =
            |(binding, &access): (u32, &Access)| layout_entry(binding, access == Access::Read);
        let entries = &Vec::from_iter((0..).zip(&program.bindings).map(entry));
        let bindings = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&bindings)],
            immediate_size: (program.immediate_words * size_of::<u32>()) as u32,
        });
        Self { bindings, layout, compiled: Mutex::default() }
    }

    /// The kernel that runs this function of the program's shaders.
    pub(crate) fn pipeline(
        &self,
        queue: &Queue,
        limits: &Limits,
        program: &Program,
        function: &'static str,
    ) -> Result<wgpu::ComputePipeline> {
        let mut compiled = lock(&self.compiled);
        if let Some(kernel) = compiled.iter().find(|kernel| kernel.function == function) {
            return Ok(kernel.pipeline.clone());
        }
        let shader = print::shader(program, function, limits)?;
        tracing::debug!(kernel = function, "compiling");
        tracing::trace!("{shader}");
        let mut log = String::new();
        let compile = || self.compile(&queue.device, function, &shader, &mut log);
        let pipeline = queue.checked("compiling", compile).map_err(|error| match error {
            Error::Driver { reason, .. } => {
                Error::Compile { kernel: function.into(), log: log + &reason }
            }
            error => error,
        })?;
        Ok(compiled.push_mut(Kernel { function, shader, pipeline }).pipeline.clone())
    }

    fn compile(
        &self,
        device: &wgpu::Device,
        label: &str,
        shader: &str,
        log: &mut String,
    ) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(shader.into());
        // Counting the rounds of every loop would make kernels two to three times as slow.
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            int_div_checks: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: every loop ends, since a user's function can only loop over a range. Every
        // division is unsigned, and its divisor has been made safe.
        let module = &unsafe {
            device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label: Some(label), source },
                checks,
            )
        };
        let messages = pollster::block_on(module.get_compilation_info()).messages;
        log.extend(messages.into_iter().map(|message| message.message));
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&self.layout),
            module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: None,
        })
    }
}

pub(crate) fn layout_entry(binding: u32, read_only: bool) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BufferBindingType::Storage { read_only };
    wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    }
}
