struct Box {
  int width, height;
};

#pragma omp declare target
extern int scale;
extern int offsets[];
int area(const struct Box *box);
struct Box turned(struct Box box);
int nextTicket(void);
#pragma omp end declare target
