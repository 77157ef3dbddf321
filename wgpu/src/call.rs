//! What one call of a primitive owns: its dispatches, its scratch and its status.

use upsweep_spec::port::plan::{Column, SinkPlan};
use upsweep_spec::port::{Address, Failure, Item, Memory, Report, Result, Type};

use crate::device::Context;
use crate::device::queue::Dispatch;
use crate::scope::Scope;
use crate::status::Status;

/// One call of a primitive. Its dispatches are queued together when it finishes, so a call that
/// fails before then has changed nothing.
pub(crate) struct Call<'a> {
    pub(crate) context: &'a Context,
    /// Where its scratch comes from.
    memory: &'a dyn Memory,
    scope: Option<&'a Scope>,
    pub(crate) dispatches: Vec<Dispatch>,
    scratch: Vec<(Address, usize)>,
    status: Option<Status>,
}

impl<'a> Call<'a> {
    pub(crate) fn new(
        context: &'a Context,
        memory: &'a dyn Memory,
        scope: Option<&'a Scope>,
    ) -> Self {
        Self { context, memory, scope, dispatches: Vec::new(), scratch: Vec::new(), status: None }
    }

    /// Uninitialised bytes that start a buffer, and last until the call ends.
    pub(crate) fn scratch(&mut self, bytes: usize) -> Result<Address> {
        let bytes = bytes.max(1);
        Ok(self.scratch.push_mut((self.memory.allocate(bytes)?, bytes)).0)
    }

    /// Scratch for `len` items of a type.
    pub(crate) fn column(&mut self, ty: Type, len: usize) -> Result<Column> {
        Ok(Column { ty, address: self.scratch(ty.size() * len)? })
    }

    /// Where its kernels report a fault, and the step that they give. In a scope that is the
    /// scope's status, and the call does not wait for it.
    pub(crate) fn fault_report(&mut self) -> Result<(Status, usize)> {
        match self.scope {
            Some(scope) => Ok((scope.status()?, scope.step())),
            None => Ok((self.own_status()?, 0)),
        }
    }

    /// The sink whose one item [`finish_with`](Self::finish_with) returns.
    pub(crate) fn result_sink<T: Item>(&mut self) -> Result<SinkPlan> {
        let address = self.own_status()?.value_address();
        Ok(SinkPlan::Column(Column { ty: T::ITEM_TYPE, address }))
    }

    fn own_status(&mut self) -> Result<Status> {
        let status = self.status.map_or_else(|| Status::take(self.context), Ok)?;
        Ok(*self.status.insert(status))
    }

    /// The dispatches of a call that has no scratch and cannot fault.
    pub(crate) fn into_dispatches(mut self) -> Vec<Dispatch> {
        debug_assert!(self.scratch.is_empty() && self.status.is_none());
        std::mem::take(&mut self.dispatches)
    }

    /// Ends a call that returns nothing to the host. It waits only if a kernel can fault.
    pub(crate) fn finish(self) -> Result<()> {
        self.finish_with_bytes(0).map(drop)
    }

    /// Ends a call, and returns the item that it wrote to its [result sink](Self::result_sink).
    pub(crate) fn finish_with<T: Item>(self) -> Result<T> {
        let bytes = self.finish_with_bytes(T::ITEM_TYPE.size())?;
        // SAFETY: a kernel has written a `T` there.
        Ok(unsafe { T::read_bytes(&bytes) })
    }

    fn finish_with_bytes(mut self, value_bytes: usize) -> Result<Vec<u8>> {
        let (context, dispatches) = (self.context, std::mem::take(&mut self.dispatches));
        context.pool.make_room_for(self.scratch.iter().map(|(_, bytes)| bytes).sum());
        match self.scope {
            Some(scope) if self.status.is_some() => scope.push_before_read(dispatches)?,
            Some(scope) => return scope.push(dispatches).map(|()| Vec::new()),
            None => context.queue.push(dispatches)?,
        }
        let Some(status) = self.status else { return context.queue.flush().map(|()| Vec::new()) };
        let (report, value) = status.read(context, value_bytes)?;
        self.status = None;
        status.put_back(context);
        fault_in(report).map(|()| value)
    }
}

/// The outcome of work that has queued no check.
pub(crate) fn fault_in(report: Option<Report>) -> Result<()> {
    match report.map(|report| report.failure) {
        None => Ok(()),
        Some(Failure::Error(error)) => Err(error),
        Some(Failure::Check(_)) => unreachable!("only a user's scope queues a check"),
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        for &(address, bytes) in &self.scratch {
            // SAFETY: the scratch is this call's, and every dispatch that uses it is queued already.
            unsafe { self.memory.free(address, bytes) };
        }
        if let Some(status) = self.status {
            status.discard(self.context);
        }
    }
}
