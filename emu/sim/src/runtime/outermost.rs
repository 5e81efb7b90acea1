//! Where a firmware's backtraces end.
//!
//! Beyond a thread's first function lies the C library. To name its two frames the standard library reads all of its
//! debug information, where that is installed, which takes longer than the rest of a failed run.

/// Runs `body`, which must not unwind, as if nothing had called it.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(super) fn outermost(mut body: &mut dyn FnMut()) {
    type Body<'a, 'b> = &'a mut &'b mut dyn FnMut();

    extern "C" fn call(body: Body<'_, '_>) {
        body();
    }

    // SAFETY: it keeps to the C calling convention. It aligns the stack, leaves `body` in its register for `call`, and
    // changes no other.
    #[unsafe(naked)]
    extern "C" fn with_no_caller(body: Body<'_, '_>, call: extern "C" fn(Body<'_, '_>)) {
        std::arch::naked_asm!(
            ".cfi_startproc",
            ".cfi_undefined rip",
            "push rbp",
            "call rsi",
            "pop rbp",
            "ret",
            ".cfi_endproc"
        )
    }

    with_no_caller(&mut body, call);
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(super) fn outermost(body: &mut dyn FnMut()) {
    body();
}

#[cfg(all(test, target_os = "linux", target_arch = "x86_64"))]
mod tests {
    use std::backtrace::Backtrace;

    #[test]
    fn a_backtrace_ends_there() {
        let mut inside = String::new();
        super::outermost(&mut || inside = Backtrace::force_capture().to_string());
        assert!(Backtrace::force_capture().to_string().contains("run_test"));
        assert!(inside.contains("outermost.rs") && !inside.contains("run_test"), "{inside}");
    }
}
