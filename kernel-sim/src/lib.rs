//! A PTX interpreter that checks what it runs.
