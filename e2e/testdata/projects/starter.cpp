int start();

int main() { return start(); }
