//! Lending a buffer to another library.

use std::ffi::c_void;
use std::fmt;

use super::slice::DeviceSlice;
use crate::host::device::Device;
use crate::host::error::Error;
use crate::host::memory::pointer;
use crate::host::panics::Lent;
use crate::host::uses::Access;

/// A buffer's address, for work that another library queues on the lending stream.
///
/// That work follows the buffer's earlier uses on every stream. Drop the loan once the work is
/// queued: the buffer's later uses, and its free, then follow that work.
pub struct Loan<'a> {
    device: &'a Device,
    address: u64,
    access: Access<'a>,
    lent: Lent,
}

impl Device {
    /// Lends a buffer to be read on this stream.
    pub fn lend<'a, T>(&'a self, buffer: &'a DeviceSlice<T>) -> Result<Loan<'a>, Error> {
        self.check_owns(buffer.device(), "lend")?;
        Loan::new(self, buffer.address(), buffer.reading())
    }

    /// Lends a buffer to be read and written on this stream.
    pub fn lend_mut<'a, T>(&'a self, buffer: &'a mut DeviceSlice<T>) -> Result<Loan<'a>, Error> {
        self.check_owns(buffer.device(), "lend_mut")?;
        Loan::new(self, buffer.address(), buffer.writing())
    }
}

impl<'a> Loan<'a> {
    fn new(device: &'a Device, address: u64, access: Access<'a>) -> Result<Loan<'a>, Error> {
        device.begin(std::slice::from_ref(&access))?;
        Ok(Loan {
            device,
            address,
            lent: device.panics().lend(&access),
            access,
        })
    }

    /// The first element's address, as a `CUdeviceptr`.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The same, as cuBLAS and NCCL take it. On the CPU devices it points to host memory.
    pub fn as_ptr(&self) -> *mut c_void {
        pointer(self.address)
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        self.device.panics().end_loan(&self.lent);
        // A failure here is one that every later call reports.
        let _ = self.device.end(std::slice::from_ref(&self.access));
    }
}

impl fmt::Debug for Loan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Loan({:#x} on {})", self.address, self.device.name())
    }
}
