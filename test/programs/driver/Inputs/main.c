void add(int *values, int count, int amount);

int main(void) {
  int values[300] = {0};
  add(values, 300, 3);
  for (int i = 0; i < 300; i++)
    if (values[i] != 3 * i)
      return 1;
}
