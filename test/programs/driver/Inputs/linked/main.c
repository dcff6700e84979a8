void checkRegions(void);

int main(void) { checkRegions(); }
