twins!(ten 10);
