//! Calls the panic hooks that a kernel has replaced with overlays.

use crate::front::lower::{Builder, ImplicitParam, Lowered, Value};
use crate::front::names::{CrateId, DefId};
use crate::front::program::Program;

impl Program {
    /// Finds an item of the device's `kernel_rt`.
    pub fn runtime(&self, path: &'static str) -> DefId {
        self.library_item(CrateId::RUNTIME, path)
    }
}

impl Builder<'_, '_> {
    pub fn call_runtime(&mut self, path: &'static str, values: Vec<Value>) -> Lowered<Value> {
        self.call(self.program.runtime(path), &[], values)
    }

    fn is_replaced(&self, hook: &'static str) -> bool {
        let (overlays, hook) = (&self.module.overlays, self.program.runtime(hook));
        overlays.replacement(self.program, hook, &[]).is_some()
    }

    fn call_hook(
        &mut self,
        hook: &'static str,
        values: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Lowered<()> {
        if self.is_replaced(hook) {
            let values = values(self);
            self.call_runtime(hook, values)?;
        }
        Ok(())
    }

    /// Calls each panic hook that the kernel replaces. The default hooks do nothing.
    pub fn report_exception(&mut self, name: &str, template: &str) -> Lowered<()> {
        // A panic inside a hook calls no hooks, because they would recurse.
        if self.module.overlays.is_empty()
            || std::mem::replace(&mut self.module.context.is_reporting, true)
        {
            return Ok(());
        }
        let mut report = || {
            self.call_hook("hooks::report_exception_name", |this| vec![this.text(name)])?;
            self.call_hook("hooks::report_exception", |this| vec![this.text(template)])?;
            if self.is_replaced("hooks::report_exception_frame") {
                self.implicit_param(ImplicitParam::Frames);
                let innermost = self.frame().into();
                self.call_runtime("lang::report_frames", vec![innermost])?;
            }
            self.call_hook("hooks::signal_exception", |_| Vec::new())
        };
        let outcome = report();
        self.module.context.is_reporting = false;
        outcome
    }
}
